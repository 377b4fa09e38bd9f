package probe

import (
	"cmp"
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/analyze/backoff"
)

// briefWait is the longest hint that a probe sits out, and that a client may not
// give up on.
const briefWait = 10 * time.Second

// A call is a request that met a fault, and its retries until one got through.
// The proxy's view is enough here, since it is known which requests were refused.
type call struct {
	attempts []*request
	// guessed says that some are only like the first, in a client whose requests
	// differ from run to run. They may be its next calls.
	guessed bool
	// overlaps says that several workers sent it at once.
	overlaps bool
}

func (c *call) first() *request { return c.attempts[0] }
func (c *call) last() *request  { return c.attempts[len(c.attempts)-1] }
func (c *call) through() bool   { return !c.last().refused }

// brief reports whether its fault asked for no long wait.
func (c *call) brief() bool { return c.first().wait <= briefWait }

// emptied reports whether the last attempt lacks the body of the first.
func (c *call) emptied() bool { return lostBody(c.first(), c.last()) }

func lostBody(earlier, later *request) bool {
	return earlier.Route == later.Route && earlier.Body == attempt.RecordedBody && later.Body == attempt.NoBody
}

func (c *call) add(r *request) {
	c.overlaps = c.overlaps || r.Sent < c.last().Answered
	c.attempts = append(c.attempts, r)
}

func (c *call) isRetry(r *request) bool {
	first, last := c.first(), c.last()
	if r.Request == first.Request || r.Request == last.Request {
		return true
	}
	return r.spot.endpoint == first.spot.endpoint && r.Sent >= last.Answered &&
		(r.CallID != 0 && r.CallID == first.CallID || r.IdempotencyKey != 0 && r.IdempotencyKey == first.IdempotencyKey || lostBody(first, r))
}

// mayBeRetry allows for a request that is built anew for each attempt.
func (c *call) mayBeRetry(r *request, control *control) bool {
	last := c.last()
	return r.Route == last.Route && r.Sent >= last.Answered && !control.sent(c.first()) && !control.sent(r)
}

// waits are the pauses that the client chose.
func (c *call) waits() backoff.Schedule {
	var waits backoff.Schedule
	for i, next := range c.attempts[1:] {
		waits = append(waits, max(next.Issued.Sub(c.attempts[i].Answered), 0))
	}
	return waits
}

func (c *call) longestWait() time.Duration { return slices.Max(append(c.waits(), 0)) }

// noise is the most that the machine was seen to delay a wake-up during the call.
func (c *call) noise() time.Duration {
	return slices.MaxFunc(c.attempts, func(a, b *request) int { return cmp.Compare(a.delay, b.delay) }).delay
}

// lasted is the time from the first refusal to the last attempt.
func (c *call) lasted() time.Duration { return max(c.last().Sent.Sub(c.first().Answered), 0) }

// dueAt is when the client may next be expected, leaving a long hint aside.
func (c *call) dueAt() time.Time {
	last := c.last()
	if !c.brief() {
		return last.Answered.Time()
	}
	return last.Answered.Time().Add(last.wait)
}

// showsItsPace reports whether a call that need not end has gone on for long
// enough to be judged on its waits: many of them, or a few that have grown long.
func (c *call) showsItsPace() bool {
	const fewest, leastTime, longWait = 5, 6 * time.Second, 4 * time.Second
	if len(c.attempts) < fewest || c.lasted() < leastTime {
		return false
	}
	waits := c.waits()
	// Noise can hide a steady pace from the rules, so reconnects must be seen to slow.
	if lately := slices.Min(waits[len(waits)-3:]); c.first().Stream != nil && lately < min(longWait/2, 3*waits[0]+leastBackoff) {
		return false
	}
	return len(c.attempts) >= runaway || waits[len(waits)-1] >= max(longWait, 2*waits[0])
}

// obeyedInVain reports whether a retry was refused although it had waited out the hint.
func (c *call) obeyedInVain() bool {
	for i, next := range c.attempts[1:] {
		if earlier := c.attempts[i]; next.refused && earlier.StatesWait() && next.EarlyFor(earlier.Attempt) <= attempt.DefaultTolerance {
			return true
		}
	}
	return false
}
