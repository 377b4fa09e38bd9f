package loop

import (
	"iter"
	"math"
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/analyze/backoff"
	"retrylint/timeline"
)

const (
	// fewestRounds is how often each client must open before a fixed wait shows.
	fewestRounds = 6
	// Jitter takes more openings, and more time, to tell from a backoff.
	fewestJittered  = 9
	shortestJitters = 5 * time.Second
	// mostClients bounds the clients that are sought behind one caller.
	mostClients = 64
)

// A run is openings of which none went well.
type run struct {
	attempts []*attempt.Attempt
	// clients is the fewest that can be behind them.
	clients int
	// relieved says that an opening went well afterwards.
	relieved bool
}

// runsOf cuts openings at each that went well or was told how long to wait.
func runsOf(openings []*attempt.Attempt) iter.Seq[run] {
	return func(yield func(run) bool) {
		from, lasting, ofConnects := 0, lastingAtOnce(openings), slices.ContainsFunc(openings, isConnect)
		for to := 0; to <= len(openings); to++ {
			if to < len(openings) && troubled(openings[to]) && openings[to].IsConnect == ofConnects {
				continue
			}
			if failed := withoutResends(openings[from:to]); len(failed) >= fewestRounds {
				if !yield(run{attempts: failed, clients: max(mostAtOnce(failed), lasting), relieved: to < len(openings)}) {
					return
				}
			}
			from = to + 1
		}
	}
}

// withoutResends leaves out the drops that an HTTP library answered at once by
// itself, as it does on each stale connection of its pool.
func withoutResends(openings []*attempt.Attempt) (kept []*attempt.Attempt) {
	// Chrome keeps six connections to a host. More resends than that are a loop.
	const mostResends = 6
	for from, to := 0, 0; to < len(openings); to++ {
		last := openings[to]
		if to+1 < len(openings) && last.Outcome == timeline.Dropped && openings[to+1].Issued.Sub(last.Answered) < backoff.NearZero {
			continue
		}
		if to-from <= mostResends {
			from = to
		}
		kept, from = append(kept, openings[from:to+1]...), to+1
	}
	return kept
}

func mostAtOnce(openings []*attempt.Attempt) (most int) {
	var ends []timeline.Instant
	for _, a := range openings {
		ends = append(slices.DeleteFunc(ends, func(end timeline.Instant) bool { return end <= a.Issued.Add(attempt.ClockGrain) }), a.Answered)
		most = max(most, len(ends))
	}
	return most
}

// lastingAtOnce counts the most streams that are known to have stayed open side by side.
func lastingAtOnce(openings []*attempt.Attempt) (most int) {
	var starts []timeline.Instant
	for _, a := range openings {
		if a.Stream != nil && (a.Stream.End == timeline.StillOpen || lasted(a)) {
			starts = append(slices.DeleteFunc(starts, func(start timeline.Instant) bool { return a.Issued.Sub(start) >= timeline.StreamWatch }), a.Issued)
			most = max(most, len(starts))
		}
	}
	return most
}

func (r run) span() time.Duration {
	return r.attempts[len(r.attempts)-1].Issued.Sub(r.attempts[0].Issued)
}

func (r run) count(test func(*attempt.Attempt) bool) (n int) {
	for _, a := range r.attempts {
		if test(a) {
			n++
		}
	}
	return n
}

func (r run) mostly(test func(*attempt.Attempt) bool) bool { return 2*r.count(test) >= len(r.attempts) }

// waits returns the waits as they are if so many clients take turns.
func (r run) waits(clients int) backoff.Schedule {
	waits := make(backoff.Schedule, len(r.attempts)-clients)
	for i := range waits {
		waits[i] = max(r.attempts[i+clients].Issued.Sub(r.attempts[i].Answered), 0)
	}
	return waits
}

// fixedWait finds the wait that some number of clients all keep from their
// first reconnect on. A backoff fails that at its start, whatever its plateau.
func (r run) fixedWait() (wait time.Duration, found bool) {
	for clients := r.clients; clients <= min(len(r.attempts)/fewestRounds, mostClients); clients++ {
		waits := r.waits(clients)
		if len(waits) >= fewestRounds*clients && waits[:clients].Immediate() {
			waits = waits[clients:] // Many clients reconnect once without a wait.
		}
		usual := waits.Median()
		noise := min(backoff.NearZero, backoff.TimerNoise/4+usual/2) + usual/10
		if clients > 1 {
			// A sum of one client's jittered waits varies little too, but more than a timer.
			noise = min(noise, 2*backoff.TimerNoise)
		}
		if usual < backoff.NearZero && waits.Mean() < backoff.NearZero && !waits.Grows() {
			return usual, true
		}
		differs := func(wait time.Duration) bool { return (wait - usual).Abs() > noise }
		others := len(waits) - len(slices.DeleteFunc(slices.Clone(waits), differs))
		if !slices.ContainsFunc(waits[:clients], differs) && 5*others <= len(waits) && !differs(waits.Mean()) {
			return usual, true
		}
	}
	return 0, false
}

// jitteredWait finds a lone client whose waits vary within a band. The gaps
// between many clients' openings vary more, by as much as their mean.
func (r run) jitteredWait() (wait time.Duration, found bool) {
	if r.clients > 1 || len(r.attempts) < fewestJittered || r.span() < shortestJitters {
		return 0, false
	}
	waits := r.waits(1)
	mean, squares := waits.Mean(), 0.0
	for _, wait := range waits {
		squares += math.Pow((wait - mean).Seconds(), 2)
	}
	return mean, math.Sqrt(squares/float64(len(waits))) < 0.75*mean.Seconds() && !waits.Grows()
}

// multiplies reports whether each round has more openings than the one before.
func (r run) multiplies() bool {
	const fewestWaves, leastGrowth, fewestScattered = 4, 4, 20
	if r.span() < time.Second {
		return false // A busy machine makes such shapes out of a plain spin.
	}
	waves := r.waves()
	if n := len(waves); n > fewestWaves {
		waves = waves[:n-1] // The last may have been cut off.
	}
	if n := min(len(waves), fewestWaves+1); n >= fewestWaves && waves[n-1] >= leastGrowth*waves[0] &&
		slices.IsSorted(waves) && len(slices.Compact(slices.Clone(waves[:n]))) == n {
		return true
	}
	// Jitter blurs the waves. More clients joining in would raise the rate by less.
	var thirds [3]int
	for _, a := range r.attempts {
		thirds[3*a.Issued.Sub(r.attempts[0].Issued)/(r.span()+1)]++
	}
	return len(r.attempts) >= fewestScattered && thirds[0] > 1 && thirds[1] >= 2*thirds[0] && 2*thirds[2] >= 5*thirds[1]
}

// waves counts the openings between pauses, given that the first round had a
// longer wait than any inside a wave.
func (r run) waves() []int {
	waits := r.waits(1)
	first := slices.IndexFunc(waits, func(wait time.Duration) bool { return wait >= 3*backoff.NearZero })
	if first < 0 {
		return nil
	}
	waves := []int{1}
	for _, wait := range waits {
		if wait > waits[first]/2 {
			waves = append(waves, 0)
		}
		waves[len(waves)-1]++
	}
	return waves
}
