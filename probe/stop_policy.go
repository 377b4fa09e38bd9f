package probe

import (
	"time"

	"retrylint/analyze"
	"retrylint/probe/trial"
)

const (
	// briefWait is the longest hint that a probe sits out, and that a client
	// may not give up on.
	briefWait = 10 * time.Second
	// patience is how long after its hint a refused client may still come back.
	patience = 10 * time.Second
	// runaway is past the default limit of unbounded-retries, so that a client
	// stopped for another fault has shown that one too.
	runaway = 12
	// enoughWindows is how many windows show that a client paces itself.
	enoughWindows = 3
)

// A stopPolicy ends a run once more of it would not change the verdict.
type stopPolicy struct {
	probe *Probe

	// failedAt is the time of the first failing finding.
	failedAt  time.Time
	unbounded bool
}

func (r *stopPolicy) call(m trial.Moment) trial.StopReason {
	for _, finding := range m.Findings {
		if r.failedAt.IsZero() && (analyze.Grounds{Findings: r.probe.Sift(finding), FailOn: r.probe.FailOn}).Status() == analyze.Failed {
			r.failedAt = m.Now
		}
		r.unbounded = r.unbounded || finding.Rule == "unbounded-retries"
	}
	h, failed := m.History, !r.failedAt.IsZero()
	switch {
	case h.LastSetback.IsZero():
		return trial.NotStopped
	case m.Now.After(giveUpTime(h)):
		return trial.Quiet
	case r.unbounded, failed && h.Refusals >= runaway, failed && m.Now.Sub(r.failedAt) > patience, h.WindowsAwaited >= enoughWindows:
		return trial.Settled
	}
	return trial.NotStopped
}

// giveUpTime is when to stop waiting for a client to meet another setback.
func giveUpTime(h trial.History) time.Time {
	if h.LastWait > briefWait {
		return h.LastSetback.Add(trial.QuietSpell)
	}
	if !h.Recovered() {
		return h.LastSetback.Add(h.LastWait + patience)
	}
	// What was let through may have been another call, with the retry yet to come.
	return h.RecoveredAt.Add(h.LastWait + trial.QuietSpell)
}
