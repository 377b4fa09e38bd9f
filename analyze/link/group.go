package link

import (
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/timeline"
)

// A requestGroup is one caller's identical requests, from a failure onwards.
type requestGroup struct {
	// opener is the failure that began it.
	opener   *attempt.Attempt
	attempts []*attempt.Attempt
	// history is the healthy requests that came before.
	history []mark
	// carried holds the calls that were under way when the group was last
	// emptied, by their latest attempt, which is still among the attempts.
	carried map[*attempt.Attempt]*Call

	// expires is when its failures stop waiting; settles when their hints are
	// long over.
	expires, settles timeline.Instant
	longestHint      time.Duration
	// previewAt is when to look for live findings, or 0 if nothing is new.
	previewAt, previewBy timeline.Instant
	cohort               *cohort
	// serial is its number in order of starting, and place its index among the open groups.
	serial int
	place  int32
	// pending counts failures that no later attempt could have answered.
	pending int32
	// renewals counts the request's successes with another credential.
	renewals int32
	closed   bool
}

func routeOf(a *attempt.Attempt) uint64 { return attempt.Mix(a.Caller, a.Route) }

// Expiry is when a failure can no longer be retried.
func Expiry(a *attempt.Attempt) timeline.Instant {
	if a.Signal.Kind == provider.Rejected || a.Signal.Kind == provider.NotYet {
		return a.Answered.Add(plainErrorLifetime)
	}
	return a.Deadline().Add(CallLifetime)
}

// PromptUntil is the latest that a retry looks timed by an attempt's hint.
func PromptUntil(a *attempt.Attempt) timeline.Instant {
	return a.Deadline().Add(max(promptSlack, a.Signal.Hint.Wait))
}

// notable reports whether a rule could object to an attempt that stands alone.
func notable(a *attempt.Attempt) bool { return a.ActiveWait != nil || a.Signal.BadRetryAfter != "" }

func (g *requestGroup) add(a *attempt.Attempt) {
	if n := len(g.attempts); n > 0 && g.pending > 0 && a.Issued >= g.attempts[max(n-int(g.pending), 0)].Answered.Add(-attempt.ClockGrain) {
		g.pending--
	}
	g.attempts = append(g.attempts, a)
	if a.Failed() {
		g.pending++
		g.expires = max(g.expires, Expiry(a))
		g.settles = max(g.settles, PromptUntil(a).Add(CloseDelay))
		g.longestHint = max(g.longestHint, a.Signal.Hint.Wait)
	}
	excuseHedges(g.attempts)
}

// due is when nothing more can belong to the group.
func (g *requestGroup) due() timeline.Instant {
	if g.pending == 0 {
		return min(g.expires, g.settles)
	}
	return g.expires
}

func (g *requestGroup) overgrown() bool {
	n := len(g.attempts) - 2*len(g.carried)
	if n < longGroup {
		return false
	}
	span := g.attempts[len(g.attempts)-1].Sent.Sub(g.attempts[0].Sent)
	return n >= fullGroup || span > spannedHints*g.longestHint+promptSlack
}

// shed empties the group, given its incidents. The calls that are sure and may go
// on leave those, and stay by their last attempts. It counts any that were too many to stay.
func (g *requestGroup) shed(incidents []*Incident, tolerance time.Duration, now timeline.Instant) (cutShort int) {
	g.history = nil
	for _, a := range g.attempts[len(g.attempts)-historyLength:] {
		if a.Succeeded() {
			g.history = append(g.history, markOf(a))
		}
	}
	attempts := g.attempts
	g.attempts, g.carried = nil, map[*attempt.Attempt]*Call{}
	for _, incident := range incidents {
		if incident.Ambiguous || incident.Firm != nil {
			continue
		}
		goesOn := func(call *Call) bool { return call.Last().Failed() && Expiry(call.Last()) >= now }
		// Without a marker to show their retries, holding so many could only end in a guess.
		if waiting := countUnmarked(incident.Readings[0], goesOn); waiting > maxUnmarked {
			cutShort += waiting
			incident.Ambiguous, incident.CutShort, incident.Rates = true, true, ratesOf(arrivalsOf(nil, attempts, nil))
			continue
		}
		incident.Readings[0] = slices.DeleteFunc(incident.Readings[0], func(call *Call) bool {
			if !goesOn(call) {
				return false
			}
			last := call.Last()
			call.thin(tolerance)
			g.attempts, g.carried[last] = append(g.attempts, last), call
			return true
		})
	}
	g.pending = int32(len(g.attempts))
	return cutShort
}

func countUnmarked(calls []*Call, goesOn func(*Call) bool) (unmarked int) {
	for _, call := range calls {
		if last := call.Last(); goesOn(call) && !last.Counted && markerOf(last, 0) == (marker{}) {
			unmarked++
		}
	}
	return unmarked
}

// excuseHedges finds the reads that were dropped only because a copy, sent to
// race them, had won. The attempts are the latest of a group.
func excuseHedges(attempts []*attempt.Attempt) {
	attempts = attempts[max(len(attempts)-2*mostCopies, 0):]
	for _, slow := range attempts {
		won := func(rival *attempt.Attempt) bool {
			return rival.Succeeded() && rival.Sent >= slow.Sent && rival.Answered <= slow.Answered.Add(attempt.ClockGrain)
		}
		if slow.Outcome == timeline.Dropped && slow.Effect != provider.Writes && slices.ContainsFunc(attempts, won) {
			slow.Outcome = timeline.Cancelled
		}
	}
}
