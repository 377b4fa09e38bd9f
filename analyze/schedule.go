package analyze

import (
	"math"
	"slices"
	"time"
)

const (
	// nearZero is a wait that is only the client's overhead.
	nearZero = 25 * time.Millisecond
	// timerNoise is how much two equal sleeps differ on the wire.
	timerNoise = 20 * time.Millisecond
	// maxOverhead is the most that a client adds to every sleep.
	maxOverhead = 35 * time.Millisecond
)

// A Schedule is a client's waits, in order.
type Schedule []time.Duration

// ScheduleOf returns the pauses before the retries.
func ScheduleOf(retries []Retry) Schedule {
	schedule := make(Schedule, len(retries))
	for i, retry := range retries {
		schedule[i] = retry.Pause()
	}
	return schedule
}

// Median returns the middle wait of a schedule that is not empty.
func (s Schedule) Median() time.Duration {
	sorted := slices.Clone(s)
	slices.Sort(sorted)
	return sorted[(len(s)-1)/2]
}

// Immediate reports whether no wait is more than overhead.
func (s Schedule) Immediate() bool { return len(s) > 0 && slices.Max(s) < nearZero }

// Flat reports whether the waits are all near zero or all alike. Jittered
// backoff often shrinks from one wait to the next, but rarely stays in a narrow
// band, and the band can widen with each further wait at the same risk.
func (s Schedule) Flat() bool {
	if len(s) < 2 {
		return false
	}
	low, high := slices.Min(s), slices.Max(s)
	band := [...]float64{2: 0.005, 3: 0.005, 4: 0.08, 5: 0.2, 6: 0.35, 7: 0.5, 8: 0.6}[min(len(s), 8)]
	return high < nearZero || high-low <= timerNoise+scale(low, band) && !s.climbs()
}

// steady reports whether the waits are one sleep, but for noise.
func (s Schedule) steady() bool { return slices.Max(s)-slices.Min(s) <= 2*timerNoise }

// climbs tells a backoff from a tiny base, such as 10, 20, 30 ms, from noise.
func (s Schedule) climbs() bool { return slices.IsSorted(s) && s[len(s)-1] > 2*s[0] }

// steep reports whether the first three waits each triple, which jitter around
// a doubling bound seldom gives.
func (s Schedule) steep() bool { return len(s) > 2 && s[1] > 3*s[0] && s[2] > 3*s[1] }

// MostlyFlat is Flat but for a few long waits after a flat start: a busy
// machine, or the pause between two runs of a loop.
func (s Schedule) MostlyFlat() bool {
	if s.Flat() {
		return true
	}
	if len(s) < 5 {
		return false
	}
	usual := s.Median()
	limit := usual + timerNoise + usual/10
	short := slices.DeleteFunc(slices.Clone(s), func(wait time.Duration) bool { return wait > limit })
	grewAtTheEnd := s[len(s)-1] > limit
	return !grewAtTheEnd && 4*len(short) >= 3*len(s) && short.Flat() && short.steady()
}

// Alike reports whether two sleeps are the same but for noise.
func Alike(a, b time.Duration) bool { return (a - b).Abs() <= timerNoise }

// A Progression is a formula for the n-th wait.
type Progression struct {
	// Name is "doubling", "linear" and so on.
	Name string
	Base time.Duration
}

type growth struct {
	name string
	term func(n float64) float64
}

func geometric(name string, ratio float64) growth {
	return growth{name, func(n float64) float64 { return math.Pow(ratio, n) }}
}

var growths = []growth{
	geometric("doubling", 2), geometric("tripling", 3), geometric("quadrupling", 4),
	geometric("growing by half", 1.5), geometric("growing fivefold", 5), geometric("growing tenfold", 10),
	{"growing linearly", func(n float64) float64 { return n + 1 }},
	{"growing as squares", func(n float64) float64 { return (n + 1) * (n + 1) }},
}

// Exact finds the formula that the waits follow up to any plateau: a round
// base and ratio plus a constant overhead. It needs that many growing waits.
func (s Schedule) Exact(waits int) (Progression, bool) {
	if len(s) > 0 && s[0] < nearZero && len(s) > waits {
		s = s[1:] // one immediate retry comes before many schedules
	}
	s = s.beforePlateau()
	for _, candidate := range []Schedule{s, s[:max(len(s)-1, 0)]} {
		// The last wait before a plateau may have been cut to the cap.
		if len(candidate) < max(waits, 2) || len(candidate) < len(s) && !s.cappedAtEnd() {
			continue
		}
		for _, g := range growths {
			if base, fits := candidate.fit(g); fits {
				return Progression{Name: g.name, Base: base}, true
			}
		}
	}
	return Progression{}, false
}

func (s Schedule) beforePlateau() Schedule {
	end := len(s)
	for end > 1 && Alike(s[end-2], s[len(s)-1]) {
		end--
	}
	return s[:end]
}

func (s Schedule) cappedAtEnd() bool {
	last := s[len(s)-1]
	return last > s[len(s)-2] && last%time.Second <= maxOverhead
}

func (s Schedule) fit(g growth) (base time.Duration, fits bool) {
	last := len(s) - 1
	base = roundBase(scale(s[last]-s[0], 1/(g.term(float64(last))-1)))
	if base < 10*time.Millisecond {
		return 0, false
	}
	overheads := make(Schedule, len(s))
	for n, wait := range s {
		overheads[n] = wait - scale(base, g.term(float64(n)))
	}
	low, high := slices.Min(overheads), slices.Max(overheads)
	// Small waits leave jitter little room, so they have to fit more closely.
	noise := min(timerNoise+time.Duration(len(s)-3)*5*time.Millisecond, 4*time.Millisecond+s[last]/200)
	return base, low >= -3*time.Millisecond && low <= maxOverhead && high-low <= noise
}

// roundBase returns the nearest of the numbers that people type.
func roundBase(d time.Duration) time.Duration {
	best := time.Duration(0)
	for decade := 10 * time.Millisecond; decade <= 100*time.Second; decade *= 10 {
		for _, tenths := range []time.Duration{10, 15, 16, 20, 25, 30, 40, 50, 60, 75, 80} {
			if round := decade * tenths / 10; (round - d).Abs() < (best - d).Abs() {
				best = round
			}
		}
	}
	return best
}

func scale(d time.Duration, factor float64) time.Duration {
	return time.Duration(min(float64(d)*factor, math.MaxInt64/2))
}
