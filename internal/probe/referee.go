package probe

import (
	"slices"
	"time"

	"retrylint/internal/trial"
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

// A referee ends a run once more of it would not change the verdict.
type referee struct {
	probe *Probe

	// failedAt is the time of the first failing finding.
	failedAt  time.Time
	unbounded bool
}

func (r *referee) call(m trial.Moment) trial.StopReason {
	for _, finding := range m.Findings {
		if r.failedAt.IsZero() && slices.ContainsFunc(r.probe.Sift(finding), r.probe.fails) {
			r.failedAt = m.Now
		}
		r.unbounded = r.unbounded || finding.Rule == "unbounded-retries"
	}
	h, failed := m.History, !r.failedAt.IsZero()
	switch {
	case h.LastSetback.IsZero():
		return trial.NotStopped
	case m.Now.Sub(h.LastSetback) > silenceAllowed(h):
		return trial.Quiet
	case r.unbounded, failed && h.Refusals >= runaway, failed && m.Now.Sub(r.failedAt) > patience, h.WindowsAwaited >= enoughWindows:
		return trial.Settled
	}
	return trial.NotStopped
}

// silenceAllowed is how long after its latest setback a client is waited for.
func silenceAllowed(h trial.History) time.Duration {
	switch {
	case h.LastWait > briefWait:
		return trial.QuietSpell
	case h.Recovered && h.First.Passed:
		return h.LastWait + h.First.Lasted + trial.QuietSpell
	}
	return h.LastWait + patience
}
