package analyze

import (
	"time"

	"retrylint/provider"
	"retrylint/timeline"
)

const (
	// callLifetime is how long a failure waits for its retry.
	callLifetime = 10 * time.Minute
	// plainErrorLifetime is the same for an ordinary 4xx.
	plainErrorLifetime = time.Minute
	// afterglow is how long a thread with nothing pending stays open, for slow
	// responses and for the requests that show a poll's pace.
	afterglow = 30 * time.Second

	// A thread is linked and emptied at longThread attempts once it spans its
	// waits, and at fullThread in any case.
	longThread = 1 << 12
	fullThread = 1 << 18
)

// A thread is one caller's identical requests, from a failure onwards.
type thread struct {
	key, request, credential uint64
	// renewals counts the request's successes with another credential.
	renewals int
	attempts []*Attempt
	// history is the healthy requests that came before.
	history history
	// carried holds the calls that were under way when the thread was last
	// emptied, by their latest attempt, which is still among the attempts.
	carried map[*Attempt]*Call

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

// expiry is when a failure can no longer be retried.
func (a *Attempt) expiry() timeline.Instant {
	if a.Signal.Kind == provider.Rejected || a.Signal.Kind == provider.NotYet {
		return a.Answered.Add(plainErrorLifetime)
	}
	return a.Deadline().Add(callLifetime)
}

// notable reports whether a rule could object to an attempt that stands alone.
func (a *Attempt) notable() bool { return a.During != nil || a.Signal.BadRetryAfter != "" }

func (t *thread) add(attempt *Attempt) {
	if n := len(t.attempts); n > 0 && t.pending > 0 && attempt.Issued >= t.attempts[max(n-t.pending, 0)].Answered.Add(-clockGrain) {
		t.pending--
	}
	t.attempts = append(t.attempts, attempt)
	if attempt.Failed() {
		t.pending++
		t.expires = max(t.expires, attempt.expiry())
		t.settles = max(t.settles, attempt.promptUntil().Add(afterglow))
		t.longestHint = max(t.longestHint, attempt.Signal.Hint.Wait)
	}
}

func (t *thread) over(now timeline.Instant) bool {
	return now > t.expires || t.pending == 0 && now > t.settles
}

func (t *thread) overgrown() bool {
	n := len(t.attempts) - 2*len(t.carried)
	if n < longThread {
		return false
	}
	span := t.attempts[len(t.attempts)-1].Sent.Sub(t.attempts[0].Sent)
	return n >= fullThread || span > 8*t.longestHint+promptSlack
}

// shed empties the thread but for the last attempts of calls that may go on,
// and returns the calls that are over.
func (t *thread) shed(calls []*Call, tolerance time.Duration, now timeline.Instant) (finished []*Call) {
	_, t.history = paceOf(t.history, t.attempts)
	t.attempts, t.carried = nil, map[*Attempt]*Call{}
	for _, call := range calls {
		last := call.Last()
		if !last.Failed() || last.expiry() < now {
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
