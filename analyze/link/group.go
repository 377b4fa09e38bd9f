package link

import (
	"cmp"
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/timeline"
)

const (
	// CallLifetime is how long a failure waits for its retry.
	CallLifetime = 10 * time.Minute
	// plainErrorLifetime is the same for an ordinary 4xx.
	plainErrorLifetime = time.Minute
	// CloseDelay is how long a group with nothing pending stays open, for slow
	// responses and for the requests that show a poll's pace.
	CloseDelay = 30 * time.Second

	// A requestGroup is linked and emptied at longGroup attempts once it spans its
	// waits, and at fullGroup in any case.
	longGroup = 1 << 12
	fullGroup = 1 << 18
)

// A requestGroup is one caller's identical requests, from a failure onwards.
type requestGroup struct {
	key, request, credential uint64
	// renewals counts the request's successes with another credential.
	renewals int
	attempts []*attempt.Attempt
	// history is the healthy requests that came before.
	history history
	// carried holds the calls that were under way when the group was last
	// emptied, by their latest attempt, which is still among the attempts.
	carried map[*attempt.Attempt]*Call

	// pending counts failures that no later attempt could have answered.
	pending int
	// expires is when its failures stop waiting; settles when their hints are
	// long over.
	expires, settles timeline.Instant
	longestHint      time.Duration
	// previewAt is when to look for live findings, or 0 if nothing is new.
	previewAt, previewBy timeline.Instant
	closed               bool
}

// Expiry is when a failure can no longer be retried.
func Expiry(a *attempt.Attempt) timeline.Instant {
	if a.Signal.Kind == provider.Rejected || a.Signal.Kind == provider.NotYet {
		return a.Answered.Add(plainErrorLifetime)
	}
	return a.Deadline().Add(CallLifetime)
}

// notable reports whether a rule could object to an attempt that stands alone.
func notable(a *attempt.Attempt) bool { return a.ActiveWait != nil || a.Signal.BadRetryAfter != "" }

func (t *requestGroup) add(a *attempt.Attempt) {
	if n := len(t.attempts); n > 0 && t.pending > 0 && a.Issued >= t.attempts[max(n-t.pending, 0)].Answered.Add(-attempt.ClockGrain) {
		t.pending--
	}
	t.attempts = append(t.attempts, a)
	if a.Failed() {
		t.pending++
		t.expires = max(t.expires, Expiry(a))
		t.settles = max(t.settles, PromptUntil(a).Add(CloseDelay))
		t.longestHint = max(t.longestHint, a.Signal.Hint.Wait)
	}
	excuseHedges(t.attempts)
}

func (t *requestGroup) over(now timeline.Instant) bool {
	return now > t.expires || t.pending == 0 && now > t.settles
}

func (t *requestGroup) overgrown() bool {
	n := len(t.attempts) - 2*len(t.carried)
	if n < longGroup {
		return false
	}
	span := t.attempts[len(t.attempts)-1].Sent.Sub(t.attempts[0].Sent)
	return n >= fullGroup || span > 8*t.longestHint+promptSlack
}

// shed empties the group but for the last attempts of calls that may go on,
// and returns the calls that are over.
func (t *requestGroup) shed(calls []*Call, tolerance time.Duration, now timeline.Instant) (finished []*Call) {
	slices.SortStableFunc(t.attempts, func(a, b *attempt.Attempt) int { return cmp.Compare(a.Sent, b.Sent) })
	_, t.history = paceOf(t.history, t.attempts)
	t.attempts, t.carried = nil, map[*attempt.Attempt]*Call{}
	for _, call := range calls {
		last := call.Last()
		if !last.Failed() || Expiry(last) < now {
			finished = append(finished, call)
			continue
		}
		call.thin(tolerance)
		t.attempts = append(t.attempts, last)
		t.carried[last] = call
	}
	t.pending = len(t.attempts)
	return finished
}
