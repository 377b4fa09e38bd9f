package analyze

import (
	"time"

	"retrylint/timeline"
)

// A Call is the attempts of one logical request.
type Call struct {
	First *Attempt
	// Retries are in order. A very long call keeps only some of them.
	Retries []Retry
	// Attempts counts them all, and Transient those that followed a throttle,
	// a 5xx or a drop.
	Attempts, Transient int

	// Poll says that the attempts keep a pace set before the failure, go to
	// a health check, or are held open by the server.
	Poll bool
	// Tangled says that identical calls ran side by side with nothing to tell
	// them apart, so which attempt followed which is a guess.
	Tangled bool
	// Gaps counts the holes in the capture that may hide attempts of the call.
	Gaps int
	// Renewals counts the times that the request soon succeeded with another
	// credential, which may be the same caller's refreshed token.
	Renewals int
	// Herd is the calls of this client that failed at about the same time,
	// this one included.
	Herd []*Call
	// Obeyed is the hints that this caller waited out at this host, in any call.
	Obeyed []Obedience
	// CaptureUntil and ClientUntil are how long the capture, and this caller's
	// requests to the host, are known to have gone on.
	CaptureUntil, ClientUntil timeline.Instant
	Thresholds

	levels map[string]Level
	wasted int
}

// A Retry is an attempt and the failure that it followed.
type Retry struct {
	After, Next *Attempt
	// Number is the place of Next in its call, from 2.
	Number int
	// Link is how sure it is that Next is a retry of After.
	Link Confidence
}

// Wait is the time from the failure until the retry left.
func (r Retry) Wait() time.Duration { return max(r.Next.Sent.Sub(r.After.Answered), 0) }

// Pause is the wait that the client chose, without the time spent connecting.
func (r Retry) Pause() time.Duration { return max(r.Next.Issued.Sub(r.After.Answered), 0) }

// Early is how long before the end of the hint the retry left.
func (r Retry) Early() time.Duration { return r.Next.EarlyFor(r.After) }

// BySDK reports whether an SDK's own loop marked the attempt as its retry.
func (r Retry) BySDK() bool { return r.Next.Counted && r.Next.Retries > 0 }

// Restarts reports whether an SDK's attempt counter began again.
func (r Retry) Restarts() bool { return r.After.Retries > 0 && r.Next.Retries == 0 }

func newCall(first *Attempt) *Call { return &Call{First: first, Attempts: 1} }

// Last returns the final attempt.
func (c *Call) Last() *Attempt {
	if len(c.Retries) == 0 {
		return c.First
	}
	return c.Retries[len(c.Retries)-1].Next
}

// Where returns the retries that pass a test.
func (c *Call) Where(test func(Retry) bool) []Retry {
	var passed []Retry
	for _, retry := range c.Retries {
		if test(retry) {
			passed = append(passed, retry)
		}
	}
	return passed
}

// OwnRetries returns the retries whose wait was the client's choice: after a
// transient failure with no hint.
func (c *Call) OwnRetries() []Retry {
	return c.Where(func(r Retry) bool { return r.After.Transient() && !r.After.Hinted() })
}

// Doubtful reports whether the length and shape of the call may be wrong.
func (c *Call) Doubtful() bool { return c.Tangled || c.Gaps > 0 }

func (c *Call) extend(next *Attempt, link Confidence, tolerance time.Duration) {
	c.Attempts++
	retry := Retry{After: c.Last(), Next: next, Number: c.Attempts, Link: link}
	c.Retries = append(c.Retries, retry)
	if retry.After.Transient() {
		c.Transient++
	}
	if next.Failed() && (retry.Early() > tolerance || retry.After.hopeless()) {
		c.wasted++
	}
}

// thin bounds a call that goes on and on. It keeps the start, the end, and
// the first retries that came early.
func (c *Call) thin(tolerance time.Duration) {
	const keep = 32
	early, total := 0, len(c.Retries)
	var kept []Retry
	for i, retry := range c.Retries {
		isEarly := retry.Early() > tolerance
		if isEarly {
			early++
		}
		if i < keep || i >= total-keep || isEarly && early <= keep {
			kept = append(kept, retry)
		}
	}
	c.Retries = kept
}
