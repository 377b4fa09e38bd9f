// Package link sorts attempts into calls, and says how sure that is.
package link

import (
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/analyze/backoff"
)

// A Call is the attempts of one logical request.
type Call struct {
	First *attempt.Attempt
	// Retries are in order. A very long call keeps only some of them.
	Retries []Retry
	// Attempts counts them all, and Transient those that followed a throttle,
	// a 5xx or a drop.
	Attempts, Transient int

	// Poll says that the attempts are the rounds of a poll, not retries.
	Poll bool
	// SentAgain says that it ends in a failure, after which another call made the
	// same request.
	SentAgain bool
	// Renewals counts the times that the request soon succeeded with another
	// credential, which may be the same caller's refreshed token.
	Renewals int
	// Wasted counts the retries that could not have succeeded.
	Wasted int
}

// A Retry is an attempt and the failure that it followed.
type Retry struct {
	After, Next *attempt.Attempt
	// Number is the place of Next in its call, from 2.
	Number int
	// Link is how sure it is that Next is a retry of After.
	Link Certainty
}

// A Certainty is how sure a link is. Higher is surer.
type Certainty uint8

const (
	// Guessed links have an innocent reading that fits as well.
	Guessed Certainty = iota + 1
	// Inferred links are the best reading of the traffic.
	Inferred
	// Proven links rest on a marker of the client's own.
	Proven
)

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

func newCall(first *attempt.Attempt) *Call { return &Call{First: first, Attempts: 1} }

// Last returns the final attempt.
func (c *Call) Last() *attempt.Attempt {
	if len(c.Retries) == 0 {
		return c.First
	}
	return c.Retries[len(c.Retries)-1].Next
}

// Where returns the retries that pass a test.
func (c *Call) Where(test func(Retry) bool) []Retry {
	var passed []Retry
	for i, retry := range c.Retries {
		if test(retry) {
			if passed == nil {
				passed = make([]Retry, 0, len(c.Retries)-i)
			}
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

// ChoseFirstWait reports whether the call's first retry is one of OwnRetries.
func (c *Call) ChoseFirstWait() bool {
	return len(c.Retries) > 0 && c.First.Transient() && !c.First.Hinted() && !c.Poll
}

func (c *Call) clone() *Call {
	twin := *c
	twin.Retries = slices.Clone(c.Retries)
	return &twin
}

func (c *Call) extend(next *attempt.Attempt, link Certainty, tolerance time.Duration) {
	c.Attempts++
	retry := Retry{After: c.Last(), Next: next, Number: c.Attempts, Link: link}
	c.Retries = append(c.Retries, retry)
	if retry.After.Transient() {
		c.Transient++
	}
	if next.Failed() && (retry.Early() > tolerance || retry.After.Hopeless()) {
		c.Wasted++
	}
}

// thin bounds a call that goes on and on. It keeps the start, the end, and
// the first retries that came early.
func (c *Call) thin(tolerance time.Duration) {
	early, total := 0, len(c.Retries)
	var kept []Retry
	for i, retry := range c.Retries {
		isEarly := retry.Early() > tolerance
		if isEarly {
			early++
		}
		if i < keptRetries || i >= total-keptRetries || isEarly && early <= keptRetries {
			kept = append(kept, retry)
		}
	}
	c.Retries = kept
}

// ScheduleOf returns the pauses before the retries.
func ScheduleOf(retries []Retry) backoff.Schedule {
	schedule := make(backoff.Schedule, len(retries))
	for i, retry := range retries {
		schedule[i] = retry.Pause()
	}
	return schedule
}
