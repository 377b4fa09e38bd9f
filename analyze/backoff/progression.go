package backoff

import (
	"math"
	"slices"
	"time"
)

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
	if len(s) > 0 && s[0] < NearZero && len(s) > waits {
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
	noise := min(TimerNoise+time.Duration(len(s)-3)*5*time.Millisecond, 4*time.Millisecond+s[last]/200)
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
