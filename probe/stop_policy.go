package probe

import (
	"slices"
	"time"

	"retrylint/analyze"
	"retrylint/probe/trial"
	"retrylint/provider"
	"retrylint/proxy/fault"
)

const (
	// runaway is past the default limit of unbounded-retries, so that a client
	// stopped for another fault has shown that one too.
	runaway = 12
	// enoughWindows is how many windows show that a client paces itself.
	enoughWindows = 3
	// aftermath is how long a service is watched for a crash after its retry, and
	// lull how long for requests after its driver has finished.
	aftermath, lull = 5 * time.Second, 2 * time.Second
	// burst lets the requests arrive that were sent along with a held one.
	burst = 200 * time.Millisecond
)

// A watch ends a run once more of it would not change the verdict.
type watch struct {
	*inquiry
	run *run

	// failedAt is the time of the first failing finding.
	failedAt time.Time
	// faulted, early and endless say what was found, whether or not it fails.
	faulted, early, endless bool
}

func (w *watch) decide(m trial.Moment) trial.StopReason {
	for _, finding := range m.NewFindings() {
		if w.isPollAtItsPace(&finding, w.run) {
			continue
		}
		if w.failedAt.IsZero() && w.fails(finding) {
			w.failedAt = m.Now
		}
		w.faulted, w.early = true, w.early || finding.Rule == "early-retry"
		w.endless = w.endless || finding.Rule == "unbounded-retries" || finding.Rule == "reconnect-storm"
	}
	r := w.run
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case !m.HeldAt.IsZero():
		if m.Now.Sub(m.HeldAt) > burst && !w.awaitsBesideHeld(m.Now) {
			return trial.Held
		}
	case r.scenario != nil && w.settled(m.Now):
		return trial.Settled
	case !m.DrivenAt.IsZero():
		if m.Now.After(w.afterDriver(m.DrivenAt)) {
			return trial.Driven
		}
	case r.scenario != nil && len(r.calls) > 0:
		return w.whenQuiet(m.Now)
	case r.scenario == nil && w.Drive == "" && !w.Thorough && m.Now.Sub(r.lastSeen) > trial.QuietSpell && slices.ContainsFunc(r.requests, (*request).staysOpen):
		// It only listens, and would do so until the time is up.
		return trial.Quiet
	}
	return trial.NotStopped
}

// patience is how long a client may take to come back, beyond a short hint. It
// covers the doubling of any wait that has been seen.
func (w *watch) patience() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	return max(trial.QuietSpell, 2*max(w.longestPause, w.run.longestPause())+time.Second)
}

// overdueAt is when the last of the open calls has had its time to come back.
func (w *watch) overdueAt() (at time.Time) {
	patience := w.patience()
	for _, c := range w.run.open {
		due := c.dueAt()
		if w.Thorough && !c.brief() {
			due = due.Add(c.last().wait)
		}
		at = later(at, due.Add(patience))
	}
	return at
}

// awaitsBesideHeld reports whether a call elsewhere may yet come back, or turn
// out to be dropped.
func (w *watch) awaitsBesideHeld(now time.Time) bool {
	r := w.run
	return slices.ContainsFunc(r.open, func(c *call) bool { return r.rideable(c) && !r.heldAt(c.first().spot.endpoint) }) && now.Before(w.overdueAt())
}

func (w *watch) settled(now time.Time) bool {
	r := w.run
	if len(r.calls) == 0 {
		return r.awaited >= enoughWindows
	}
	first, failed := r.calls[0], !w.failedAt.IsZero()
	switch {
	case r.firstCallOnly:
		return first.through() || now.Sub(first.dueAt()) > worstNoise
	case w.endless, w.early && !first.brief(), failed && now.Sub(w.failedAt) > briefWait:
		return true
	case r.awaited >= enoughWindows && slices.ContainsFunc(r.calls, (*call).through):
		return true
	}
	return slices.ContainsFunc(r.open, func(c *call) bool {
		if r.scenario.Course == fault.Lasting && w.mayGoOn(c) && !failed {
			return c.showsItsPace()
		}
		return !c.overlaps && len(c.attempts) >= w.enoughAttempts(c) && (failed || r.scenario.Course == fault.Lasting && (w.faulted || w.control.sentOnce(c)))
	}) || r.scenario.Course == fault.Lasting && !slices.ContainsFunc(r.targets, func(t *target) bool { return !w.gaveUpAt(r, t, now) })
}

// enoughAttempts is how many show whether a call has a limit.
func (q *inquiry) enoughAttempts(c *call) int {
	limit := analyze.DefaultThresholds().MaxAttempts
	if q.Settings.Tune != nil {
		limit = q.Settings.Tune(c.first().Host.Name, c.first().Path()).MaxAttempts
	}
	return max(runaway, limit+2)
}

// mayGoOn reports whether the call is of a kind that needs no limit.
func (q *inquiry) mayGoOn(c *call) bool {
	return c.first().Channel != provider.Call || q.control.pollPace(c.first()) > 0
}

// gaveUpAt reports whether the command left its first call at a target for good,
// and went on to others there.
func (w *watch) gaveUpAt(r *run, t *target, now time.Time) bool {
	calls := r.callsAt(t)
	return len(calls) > 1 && !w.Thorough && calls[0].brief() && now.After(calls[0].dueAt().Add(w.patience())) &&
		calls[len(calls)-1].first().Sent > calls[0].last().Answered
}

// afterDriver is when a server has had its time to finish what its driver began.
func (w *watch) afterDriver(driven time.Time) time.Time {
	r := w.run
	until := later(driven, r.lastSeen).Add(lull)
	if len(r.requests) == 0 {
		until = driven.Add(trial.QuietSpell)
	}
	// A server that sends for ever must not put the end off for ever.
	return later(slices.MinFunc([]time.Time{until, driven.Add(trial.QuietSpell)}, time.Time.Compare), w.overdueAt())
}

func (w *watch) whenQuiet(now time.Time) trial.StopReason {
	r, control := w.run, w.control
	var until time.Time
	switch {
	case control.finite() && w.Thorough:
		return trial.NotStopped
	case control.finite():
		until = later(w.overdueAt(), r.lastSeen.Add(w.patience()))
		if r.calls[0].brief() {
			until = until.Add(control.silence)
		}
	case len(r.open) > 0:
		if w.Thorough && !slices.ContainsFunc(r.open, r.rideable) {
			return trial.NotStopped
		}
		until = w.overdueAt()
	default:
		// A service has no end to wait for.
		until = r.calls[len(r.calls)-1].last().Sent.Time().Add(aftermath)
		for _, t := range r.targets {
			if len(r.callsAt(t)) == 0 {
				until = later(until, r.calls[len(r.calls)-1].last().Sent.Time().Add(aftermath+t.reachedAfter))
			}
		}
	}
	if now.After(until) {
		return trial.Quiet
	}
	return trial.NotStopped
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
