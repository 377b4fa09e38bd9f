package sdk

import "time"

// A Schedule is the range of each wait in turn. The last goes on for ever.
type Schedule []waitRange

// A waitRange is in seconds.
type waitRange struct{ least, most float64 }

// A timer fires a little early, or later on a busy machine.
const (
	earlyBy = 0.02
	lateBy  = 0.15
)

// growing is a schedule that starts at first and grows by a factor up to a limit.
func growing(first, factor, limit float64) Schedule {
	var schedule Schedule
	for wait := first; wait < limit; wait *= factor {
		schedule = append(schedule, waitRange{wait, wait})
	}
	return append(schedule, waitRange{limit, limit})
}

func exactly(waits ...float64) Schedule {
	schedule := make(Schedule, len(waits))
	for i, wait := range waits {
		schedule[i] = waitRange{wait, wait}
	}
	return schedule
}

// times multiplies each wait by a random number in a range.
func (s Schedule) times(least, most float64) Schedule {
	for i := range s {
		s[i] = waitRange{s[i].least * least, s[i].most * most}
	}
	return s
}

// plus adds a random number in a range to each wait.
func (s Schedule) plus(least, most float64) Schedule {
	for i := range s {
		s[i] = waitRange{s[i].least + least, s[i].most + most}
	}
	return s
}

func (s Schedule) before(attempt int) waitRange { return s[min(max(attempt-2, 0), len(s)-1)] }

// Allows reports whether the pause before an attempt, counted from 1, is on the schedule.
func (s Schedule) Allows(attempt int, pause time.Duration) bool {
	return len(s) > 0 && s.before(attempt).holds(pause)
}

// Suggests is Allows without the round numbers that a wide range takes in: a
// person's sleep of one second fits nearly any jitter.
func (s Schedule) Suggests(attempt int, pause time.Duration) bool {
	if !s.Allows(attempt, pause) {
		return false
	}
	const round, overhead = 250 * time.Millisecond, 15 * time.Millisecond
	wait := s.before(attempt)
	return wait.most-wait.least < lateBy || (pause-pause.Round(round)).Abs() > overhead
}

func (r waitRange) holds(pause time.Duration) bool {
	return r.least-earlyBy <= pause.Seconds() && pause.Seconds() <= r.most+lateBy
}
