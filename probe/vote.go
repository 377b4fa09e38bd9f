package probe

import (
	"slices"
	"time"

	"retrylint/analyze"
	"retrylint/analyze/backoff"
	"retrylint/proxy/fault"
)

const (
	// plainBackoff is a wait that a busy machine does not give a loop with no sleep.
	plainBackoff = 300 * time.Millisecond
	// leastBackoff is the shortest wait that counts as one.
	leastBackoff = 50 * time.Millisecond
	// Noise passes for backoff in about one run of five, and jitter for none in
	// one of ten. These majorities make either mistake rare.
	flatMajority, backoffMajority = 4, 5
	maxVotes                      = 7
)

// A vote settles by repetition whether waits are a backoff, where they are so
// short that a busy machine could have made them.
type vote struct{ runs, flatRuns int }

func (v vote) flat() bool     { return v.flatRuns >= flatMajority }
func (v vote) backsOff() bool { return v.runs-v.flatRuns >= backoffMajority }

func (v *vote) count(waits backoff.Schedule) {
	v.runs++
	if !showsBackoff(waits) {
		v.flatRuns++
	}
}

// showsBackoff asks that enough waits grow, and that one or two are there at all.
func showsBackoff(waits backoff.Schedule) bool {
	if len(waits) < 3 {
		return slices.Max(waits) >= leastBackoff
	}
	var early, late time.Duration
	for i := range len(waits) / 2 {
		early, late = early+waits[i], late+waits[len(waits)-1-i]
	}
	return late > early*3/2+backoff.TimerNoise
}

// holdVotes repeats the first call at each target whose waits are in doubt.
func (q *inquiry) holdVotes(r *run) (map[*call]vote, error) {
	votes := map[*call]vote{}
	for _, t := range r.targets {
		calls := r.callsAt(t)
		if r.scenario.Name != fault.NoHint || len(calls) == 0 || !q.inDoubt(r, calls[0]) {
			continue
		}
		var v vote
		v.count(calls[0].waits())
		for range maxVotes - 1 {
			if v.flat() || v.backsOff() || q.halted() {
				break
			}
			again := q.newRun(r.scenario, []*target{t})
			again.firstCallOnly = true
			if err := q.attack(again); err != nil {
				return nil, err
			}
			if len(again.calls) > 0 && len(again.calls[0].attempts) > 1 {
				v.count(again.calls[0].waits())
			}
		}
		votes[calls[0]] = v
	}
	return votes, nil
}

func (q *inquiry) inDoubt(r *run, c *call) bool {
	first := c.first()
	found := func(f analyze.Finding) bool { return f.Rule == "missing-backoff" && f.Endpoint == first.Endpoint() }
	return len(c.attempts) > 1 && !c.overlaps && !c.guessed && c.longestWait() < plainBackoff && first.wait == 0 && !first.SDK.Jitters &&
		len(q.control.byKey[first.Request]) < 2 && !slices.ContainsFunc(r.outcome.Result.Findings, found)
}
