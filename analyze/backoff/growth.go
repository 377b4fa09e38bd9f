package backoff

import (
	"slices"
	"time"
)

// Mean returns the average wait of a schedule that is not empty.
func (s Schedule) Mean() time.Duration {
	var sum time.Duration
	for _, wait := range s {
		sum += wait
	}
	return sum / time.Duration(len(s))
}

// Grows reports whether the later waits are longer than the first two by more
// than jitter around one wait usually makes them.
func (s Schedule) Grows() bool {
	const first, rising = 2, 3
	if len(s) <= rising {
		return false
	}
	start, later := s[:first], s[rising:]
	low, high := slices.Min(later), slices.Max(later)
	clearOfStart := low > slices.Max(start)+TimerNoise+slices.Max(start)/10
	// A low cap is reached in a step or two, and leaves the later waits close together.
	reachedCap := s[0] >= NearZero && low > s[0]+TimerNoise+s[0]/10+(high-low)/2
	return clearOfStart || reachedCap || max(later.Median(), later.Mean()) > 2*start.Mean()+TimerNoise/2
}

// Collapse finds the waits s[from:to] to which a backoff that had grown fell,
// as when its arithmetic overflows. Jitter gives three such in a row less than
// once in 8,000 calls, even from a bound of half a second.
func (s Schedule) Collapse() (from, to int, found bool) {
	const fewest, leastPeak = 3, 500 * time.Millisecond
	for from = fewest; from+fewest <= len(s); from++ {
		if !s[from : from+fewest].Immediate() {
			continue
		}
		before := s[:from]
		// Bursts with pauses between them are an outer loop, or several clients.
		if slices.Max(before) < max(leastPeak, 2*before[0]) || before[1:].Median() < NearZero || before[:2].Immediate() {
			return 0, 0, false
		}
		for to = from + fewest; to < len(s) && s[to] < NearZero; {
			to++
		}
		return from, to, true
	}
	return 0, 0, false
}
