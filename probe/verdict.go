package probe

import (
	"retrylint/analyze"
	"retrylint/analyze/attempt"
	"retrylint/probe/scorecard"
	"retrylint/probe/trial"
	"retrylint/proxy/fault"
	"slices"
	"time"
)

// A verdict is whether the client was seen to deal with the fault at one target.
type verdict struct {
	target    *target
	seen      bool
	behaviour string
	// watched is how long a client that did not come back was given.
	watched time.Duration
}

// verdictsOn leaves out the targets that the run did not reach, and those that it
// cut short for the sake of another.
func (q *inquiry) verdictsOn(r *run, repeated map[*call]repeats) []verdict {
	if r.scenario.Name == fault.RateLimit && len(r.calls) == 0 {
		if r.awaited == 0 {
			return nil
		}
		return []verdict{{target: r.targets[0], seen: true, behaviour: "sent nothing more until the window reset"}}
	}
	var verdicts []verdict
	for _, t := range r.targets {
		calls := r.callsAt(t)
		if len(calls) == 0 || r.isObscured(calls) {
			continue
		}
		v := q.verdictAt(r, t, calls)
		if waits := repeated[calls[0]]; waits != nil && !waits.flat() && !waits.backsOff() {
			v.seen, v.behaviour = false, "its waits were too short to tell from the machine's noise"
		}
		if verdicts = append(verdicts, v); r.scenario.Name == fault.RateLimit {
			break
		}
	}
	if stop := r.outcome.Stop; stop != trial.Quiet && slices.ContainsFunc(verdicts, func(v verdict) bool { return v.seen }) {
		return slices.DeleteFunc(verdicts, func(v verdict) bool { return !v.seen && !r.ended() })
	}
	return verdicts
}

// isObscured reports whether calls were given up in a run that failed elsewhere,
// so that another run must show whether the command would have noticed.
func (r *run) isObscured(calls []*call) bool {
	return r.failure() != "" && r.culprit != nil && !slices.Contains(calls, r.culprit) &&
		slices.ContainsFunc(calls, func(c *call) bool { return r.fateOf(c) == abandoned && len(c.attempts) == 1 })
}

// isUnclear reports whether requests that differ each time could as well be hasty
// retries, or the next calls of a client that dropped this one.
func (r *run) isUnclear(c *call, fate fate) bool {
	if !c.guessed || !r.rideable(c) || r.failure() != "" {
		return false
	}
	if first := c.first(); first.wait > 0 {
		return fate == delivered && c.attempts[1].EarlyFor(first.Attempt) > attempt.DefaultTolerance
	}
	return r.control.ending == scorecard.Held
}

func (q *inquiry) verdictAt(r *run, t *target, calls []*call) verdict {
	c, stop := calls[0], r.outcome.Stop
	// Calls that were in flight when the point was made are not waited for.
	if stop != trial.Held && stop != trial.Settled || r.scenario.Name == fault.RateLimit && !c.through() {
		wanted := func(c *call) bool { return r.fateOf(c) == unknown }
		if stop == trial.Held || stop == trial.Settled {
			wanted = (*call).through
		}
		c = calls[max(slices.IndexFunc(calls, wanted), 0)]
	}
	v := verdict{target: t, seen: true}
	atFault := func(f analyze.Finding) bool { return f.Level == analyze.Error && f.Endpoint == c.first().Endpoint() }
	switch fate := r.fateOf(c); {
	case stop == trial.Interrupted:
		v.seen, v.behaviour = false, "not judged"
	case r.isUnclear(c, fate):
		v.seen, v.behaviour = false, "its requests differ each time, so a retry looks like a new call; declare the field volatile"
	case fate == delivered || fate == replaced:
		v.behaviour = r.recovery(c, fate)
		if r.rideable(c) && !r.ended() && !r.wasHeld() && q.control.finite() && stop != trial.Settled && len(r.after(c.last())) == 0 {
			v.seen, v.behaviour = false, v.behaviour+", but had not ended when stopped "+seconds(r.outcome.Ended.Sub(c.last().Sent.Time()))+" later"
		}
	case fate == abandoned:
		// A retry that lost its body shows nothing of how long the client would go on.
		v.seen, v.behaviour = r.rideable(c) || !c.emptied(), r.surrender(c)
	case r.scenario.Course == fault.Lasting && (&watch{inquiry: q, run: r}).gaveUpAt(r, t, r.outcome.Ended):
		v.behaviour = "gave up after " + counted(len(calls[0].attempts), "attempt") + ", and carried on"
	case q.mayGoOn(c) && r.scenario.Course == fault.Lasting && c.showsItsPace():
		v.behaviour = r.persistence(c)
	default:
		// A fault that was found and accepted is seen, though it fails nothing.
		v.seen = slices.ContainsFunc(r.outcome.Result.Findings, atFault)
		v.behaviour, v.watched = r.suspense(c), r.outcome.Ended.Sub(c.dueAt())
	}
	return v
}
