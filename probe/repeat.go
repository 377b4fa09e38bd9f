package probe

import (
	"math"
	"slices"
	"time"

	"retrylint/analyze"
	"retrylint/analyze/backoff"
	"retrylint/proxy/fault"
)

const (
	// leastBackoff is the shortest wait that counts as one.
	leastBackoff = 50 * time.Millisecond
	// A busy machine often gives a loop with no sleep a wait of usualNoise, and
	// seldom one of worstNoise.
	usualNoise, worstNoise          = 300 * time.Millisecond, 1500 * time.Millisecond
	fewestRuns, usualRuns, mostRuns = 4, 7, 14
)

// repeats are the waits of one call in several runs. They settle whether it backs
// off, where its waits are so short that a busy machine could have made them.
type repeats []repeat

// A repeat is the call in one run.
type repeat struct {
	waits backoff.Schedule
	// noise is how much of a wait the machine may have added.
	noise time.Duration
}

// wakeUps is about how many lie between a refusal and its retry.
const wakeUps = 4

func repeatOf(c *call) repeat { return repeat{c.waits(), wakeUps * c.noise()} }

// halves adds up the earlier waits and the later ones.
func halves(waits backoff.Schedule) (early, late time.Duration) {
	for i := range len(waits) / 2 {
		early, late = early+waits[i], late+waits[len(waits)-1-i]
	}
	return early, late
}

// growth is how much longer later waits are, in standard errors. Noise lengthens
// early and late ones alike.
func (r repeats) growth() float64 {
	var sum, squares float64
	for _, run := range r {
		early, late := halves(run.waits)
		gain := (late - early).Seconds()
		sum, squares = sum+gain, squares+gain*gain
	}
	n := float64(len(r))
	spread := math.Sqrt(max(squares-sum*sum/n, 0) / max(n-1, 1))
	return sum / n / (max(spread, backoff.TimerNoise.Seconds()) / math.Sqrt(n))
}

func (r repeats) pooled() (all backoff.Schedule) {
	for _, run := range r {
		all = append(all, run.waits...)
	}
	slices.Sort(all)
	return all
}

// pauses is all that can be asked of one or two waits. To be sure, it leaves out
// what may be noise.
func (r repeats) pauses(sure bool) bool {
	var longest backoff.Schedule
	for _, run := range r {
		if longest = append(longest, slices.Max(run.waits)); sure {
			longest[len(longest)-1] -= run.noise
		}
	}
	return longest.Median() >= leastBackoff
}

// scattered recognises jitter, which spreads waits wider than work and noise do.
func (r repeats) scattered() bool {
	all := r.pooled()
	return all.Median() >= leastBackoff && all[len(all)*9/10] > 3*all[len(all)/10]
}

// flat and backsOff are both false while the runs leave it open.
func (r repeats) flat() bool {
	if len(r) < fewestRuns {
		return false
	}
	if len(r[0].waits) < 3 {
		return !r.pauses(false)
	}
	return r.growth() < 1.2 && !r.scattered()
}

func (r repeats) backsOff() bool {
	if len(r) < fewestRuns {
		return false
	}
	if len(r[0].waits) < 3 {
		return r.pauses(true)
	}
	return r.growth() > 3.5 || r.scattered() && r.pooled().Median() >= usualNoise/2
}

// plain reports whether further runs could hardly change the answer.
func (r repeats) plain() bool {
	if len(r) >= usualRuns {
		return r.backsOff() || r.flat()
	}
	return r.backsOff() && (len(r[0].waits) < 3 || r.growth() > 5) || r.flat() && r.pooled().Median() < backoff.NearZero
}

// repeatDoubtful repeats the first call at each target whose waits are in doubt.
func (q *inquiry) repeatDoubtful(r *run) (map[*call]repeats, error) {
	repeated := map[*call]repeats{}
	for _, t := range r.targets {
		calls := r.callsAt(t)
		if r.scenario.Name != fault.NoHint || len(calls) == 0 || !q.inDoubt(r, calls[0]) {
			continue
		}
		seen := repeats{repeatOf(calls[0])}
		for range mostRuns - 1 {
			if seen.plain() || q.halted() {
				break
			}
			again := q.newRun(r.scenario, []*target{t})
			again.firstCallOnly = true
			if err := q.attack(again); err != nil {
				return nil, err
			}
			if len(again.calls) > 0 && len(again.calls[0].attempts) > 1 {
				seen = append(seen, repeatOf(again.calls[0]))
			}
		}
		repeated[calls[0]] = seen
	}
	return repeated, nil
}

func (q *inquiry) inDoubt(r *run, c *call) bool {
	first, waits := c.first(), c.waits()
	found := func(f analyze.Finding) bool { return f.Rule == "missing-backoff" && f.Endpoint == first.Endpoint() }
	if len(waits) == 0 || c.overlaps || c.guessed || first.wait > 0 || first.SDK.Jitters ||
		len(q.control.byKey[first.Request]) > 1 || slices.ContainsFunc(r.outcome.Result.Findings, found) {
		return false
	}
	if sure := c.longestWait() - repeatOf(c).noise; sure < usualNoise || len(waits) < 3 || sure >= worstNoise {
		return sure < usualNoise
	}
	// One long wait among short ones is what a stall looks like.
	early, late := halves(waits)
	return late < 3*early || slices.Min(waits[len(waits)-2:]) < early
}
