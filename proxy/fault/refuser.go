package fault

import (
	"net/http"
	"slices"
	"time"

	"retrylint/provider"
	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

const (
	// unhintedRefusals gives the rules enough waits to judge a backoff schedule,
	// even one that starts with an immediate retry.
	unhintedRefusals = 4
	// unhintedSpell is how long further calls join an episode without a hint. It
	// keeps a job of many pages from backing off on every one.
	unhintedSpell = 10 * time.Second
)

// A refuser answers a request during an episode, or lets it through.
type refuser func(*episode, Request) Decision

func untilDeadline(kind mockapi.Kind) refuser {
	return func(e *episode, r Request) Decision {
		left := WaitLeft(r.Now, e.start.Add(e.wait))
		if left == 0 {
			return Decision{}
		}
		return r.Refuse(mockapi.Refusal{Kind: kind, Wait: left})
	}
}

// untilDate states its deadline rounded up to a second, but does not enforce the
// rounding: the rules forgive it, and it would make a run depend on the clock.
func untilDate(e *episode, r Request) Decision {
	deadline := e.start.Add(e.wait)
	if WaitLeft(r.Now, deadline) == 0 {
		return Decision{}
	}
	return r.Refuse(mockapi.Refusal{Kind: mockapi.RateLimited, Wait: nextSecond(deadline).Sub(r.Now), AsDate: true})
}

// withoutHint counts for each call, or many workers would share the refusals and
// each see too few. It ends early for a client that sits out the wait which its
// API documents for that case.
func withoutHint(e *episode, r Request) Decision {
	key := e.identity.KeyOf(r.Request, timeline.At(r.Now)).Request
	call, documented := e.calls[key], r.Responder.DocumentedWait()
	if call == nil {
		if r.Now.Sub(e.start) > unhintedSpell || len(e.calls) == maxTracked {
			return Decision{}
		}
		if call = new(refusedCall); e.calls == nil {
			e.calls = map[uint64]*refusedCall{}
		}
		e.calls[key] = call
	}
	if !call.refuse(r.Now) || documented > 0 && WaitLeft(r.Now, e.start.Add(documented)) == 0 {
		return Decision{}
	}
	decision := r.Refuse(mockapi.Refusal{Kind: mockapi.RateLimited})
	if decision.Refuses() {
		decision.Wait = documented
	}
	return decision
}

// A refusedCall counts the refusals of one request, which several workers may send.
type refusedCall struct {
	refusals, workers int
	// unanswered are the times of the refusals that are still on their way. A
	// request that comes meanwhile is another worker's.
	unanswered []time.Time
}

func (c *refusedCall) refuse(now time.Time) bool {
	if c.workers > 0 && c.refusals >= unhintedRefusals*c.workers {
		return false
	}
	c.unanswered = append(slices.DeleteFunc(c.unanswered, func(at time.Time) bool { return now.Sub(at) >= Latency }), now)
	c.refusals, c.workers = c.refusals+1, max(c.workers, len(c.unanswered))
	return true
}

func once(kind mockapi.Kind) refuser {
	return func(e *episode, r Request) Decision {
		if e.refusals > 0 {
			return Decision{}
		}
		return r.Refuse(mockapi.Refusal{Kind: kind})
	}
}

func dropOnce(e *episode, _ Request) Decision { return Decision{Drop: e.refusals == 0} }

func hangUp(_ *episode, r Request) Decision { return Decision{HangUp: r.Stream} }

// forever keeps giving a short hint where the API has one, so that a client
// which obeys every hint and counts no attempts shows itself within seconds.
func forever(kind mockapi.Kind) refuser {
	return func(e *episode, r Request) Decision {
		if decision := r.Refuse(mockapi.Refusal{Kind: kind, Wait: e.wait}); decision.Refuses() {
			return decision
		}
		return r.Refuse(mockapi.Refusal{Kind: kind})
	}
}

func untilSmaller(e *episode, r Request) Decision {
	if r.Body.Size < e.size {
		return Decision{}
	}
	return r.Refuse(mockapi.Refusal{Kind: mockapi.TooLarge})
}

// redirectOnce points back at the same URL, which the API is sure to have. An
// early follower is let through, since it would only loop.
func redirectOnce(e *episode, r Request) Decision {
	if e.refusals > 0 {
		return Decision{}
	}
	header := http.Header{"Location": {r.URL()}, "Retry-After": {Seconds(e.wait)}}
	return Decision{Reply: &mockapi.Reply{Status: http.StatusTemporaryRedirect, Header: header}, Wait: e.wait}
}

func batchItem(e *episode, r Request) Decision {
	if !provider.IsBatch(r.Request) {
		return Decision{}
	}
	return untilDeadline(mockapi.BatchItemThrottled)(e, r)
}
