// Package backoff fits a schedule to a client's waits, and describes it.
package backoff

import (
	"slices"
	"time"
)

const (
	// NearZero is a wait that is only the client's overhead.
	NearZero = 25 * time.Millisecond
	// TimerNoise is how much two equal sleeps differ on the wire.
	TimerNoise = 20 * time.Millisecond
	// maxOverhead is the most that a client adds to every sleep.
	maxOverhead = 35 * time.Millisecond
	// warmUp is what a runtime may spend on code that it runs for the first time,
	// and warm what it spends on that code afterwards.
	warmUp, warm = 100 * time.Millisecond, 10 * time.Millisecond
)

// A Schedule is a client's waits, in order.
type Schedule []time.Duration

// Median returns the middle wait of a schedule that is not empty.
func (s Schedule) Median() time.Duration {
	sorted := slices.Clone(s)
	slices.Sort(sorted)
	return sorted[(len(s)-1)/2]
}

// Immediate reports whether no wait is more than overhead.
func (s Schedule) Immediate() bool {
	return len(s) > 0 && slices.Max(s) < NearZero || len(s) > 2 && s[0] < warmUp && slices.Max(s[1:]) < warm
}

// Flat reports whether the waits are all near zero or all alike. Jittered
// backoff often shrinks from one wait to the next, but rarely stays in a narrow
// band, and the band can widen with each further wait at the same risk.
func (s Schedule) Flat() bool {
	if len(s) < 2 {
		return false
	}
	low, high := slices.Min(s), slices.Max(s)
	band := [...]float64{2: 0.005, 3: 0.005, 4: 0.08, 5: 0.2, 6: 0.35, 7: 0.5, 8: 0.6}[min(len(s), 8)]
	return s.Immediate() || high-low <= TimerNoise+scale(low, band) && !s.climbs()
}

// Steady reports whether the waits are one sleep, but for noise.
func (s Schedule) Steady() bool { return slices.Max(s)-slices.Min(s) <= 2*TimerNoise }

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
	limit := usual + TimerNoise + usual/10
	short := slices.DeleteFunc(slices.Clone(s), func(wait time.Duration) bool { return wait > limit })
	grewAtTheEnd := s[len(s)-1] > limit
	return !grewAtTheEnd && 4*len(short) >= 3*len(s) && short.Flat() && short.Steady()
}

// Alike reports whether two sleeps are the same but for noise.
func Alike(a, b time.Duration) bool { return (a - b).Abs() <= TimerNoise }
