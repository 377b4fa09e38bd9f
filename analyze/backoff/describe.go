package backoff

import (
	"slices"
	"strconv"
	"time"
)

// A Sample is the waits that some calls of one client chose.
type Sample struct {
	Schedules []Schedule
	// Jitters and GrowsSlowly are what is known of the SDK that retried.
	Jitters, GrowsSlowly bool
}

// String describes a sample that is not empty: "exponential from 1 s with jitter".
func (s *Sample) String() string {
	longest := slices.MaxFunc(s.Schedules, func(a, b Schedule) int { return len(a) - len(b) })
	var firsts, thirds Schedule
	for _, schedule := range s.Schedules {
		firsts = append(firsts, schedule[0])
		if len(schedule) > 2 {
			thirds = append(thirds, schedule[2])
		}
	}
	switch progression, exact := longest.Exact(2); {
	case longest.Immediate():
		return "no wait"
	case len(longest) == 1:
		return "waits about " + FormatDuration(roundBase(firsts.Median()))
	case longest.MostlyFlat() && !s.GrowsSlowly:
		return "fixed wait of " + FormatDuration(longest.Median())
	case exact && (len(longest) > 2 || len(firsts) > 1 && firsts.Flat()):
		return progression.Name + " from " + FormatDuration(progression.Base) + " with no jitter"
	case len(thirds) > 2 && thirds.Steady() && thirds[0] > 10*TimerNoise && slices.IsSorted(longest) && !s.Jitters:
		return "growing from " + FormatDuration(roundBase(firsts.Median())) + " with no jitter"
	case len(longest) > 3 && slices.Max(longest) < 2*slices.Min(longest) && !s.GrowsSlowly:
		return "waits about " + FormatDuration(roundBase(longest.Median())) + " with jitter"
	case exact && !s.Jitters:
		return "exponential from " + FormatDuration(progression.Base)
	}
	return s.jitteredBackoff(firsts)
}

// jitteredBackoff estimates the base as if each wait were drawn around a
// doubling bound, and says so if the waits grow about that fast.
func (s *Sample) jitteredBackoff(firsts Schedule) string {
	var bases Schedule
	var early, late time.Duration
	for _, schedule := range s.Schedules {
		for n, wait := range schedule[:min(len(schedule), 3)] {
			if n > 0 && schedule.steep() {
				break
			}
			bases = append(bases, wait>>n)
		}
		if len(schedule) > 1 {
			early, late = early+schedule[0], late+slices.Max(schedule[1:])
		}
	}
	switch {
	case s.GrowsSlowly:
		return "growing slowly from " + FormatDuration(usualBase(firsts)) + " with jitter"
	case late >= early*6/5:
		return "exponential from " + FormatDuration(usualBase(bases)) + " with jitter"
	}
	return "waits about " + FormatDuration(roundBase(firsts.Median())) + " with jitter"
}

// usualBase rounds coarsely, since jitter blurs the estimate.
func usualBase(estimates Schedule) time.Duration {
	estimate := (estimates.Median() + slices.Max(estimates)) / 2
	for _, ms := range []time.Duration{10, 25, 50, 100, 250, 500, 1000, 2000, 3000, 5000} {
		if base := ms * time.Millisecond; estimate <= base*4/3 {
			return base
		}
	}
	return roundBase(estimate)
}

// FormatDuration writes a wait for a sentence: "2 ms", "0.42 s", "90 s".
func FormatDuration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "under 1 ms"
	case d < 100*time.Millisecond:
		return strconv.FormatInt(d.Round(time.Millisecond).Milliseconds(), 10) + " ms"
	case d < 10*time.Second:
		d = d.Round(10 * time.Millisecond)
	default:
		d = d.Round(time.Second)
	}
	return strconv.FormatFloat(float64(d.Milliseconds())/1000, 'f', -1, 64) + " s"
}
