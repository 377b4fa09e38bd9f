package fault

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"retrylint/provider"
	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

// maxTracked bounds a plan's memory. Further endpoints or hosts get no faults.
const maxTracked = 100_000

// unhintedRefusals gives the rules enough waits to judge a backoff schedule,
// even one that starts with an immediate retry.
const unhintedRefusals = 4

// A refuser answers a request during an episode, or lets it through.
type refuser func(*episode, Request) Decision

// An episode is one spell of trouble at one endpoint.
type episode struct {
	start time.Time
	wait  time.Duration
	// size is that of the body which started it.
	size     int64
	refusals int
	// kind picks among the faults of a preset.
	kind uint64
}

// episodes is the plan in which a request starts an episode at its endpoint,
// and later ones are refused for as long as that lasts.
type episodes struct {
	wait    time.Duration
	options Options
	// kinds are the ways of refusing, of which each episode draws one.
	kinds     []refuser
	endpoints map[string]*endpointState
}

type endpointState struct {
	// dice are the endpoint's own, so that concurrent calls to others do not
	// change its luck.
	dice    *rand.Rand
	current *episode
}

func newEpisodes(wait time.Duration, options Options, kinds ...refuser) *episodes {
	return &episodes{wait: wait, options: options, kinds: kinds, endpoints: map[string]*endpointState{}}
}

func (p *episodes) Decide(r Request) Decision {
	endpoint := r.Endpoint()
	state, known := p.endpoints[endpoint]
	if !known {
		if len(p.endpoints) == maxTracked {
			return Decision{}
		}
		// The host stays out of the seed, since a local server's port varies.
		place := xxhash.Sum64String(r.Method + timeline.PathTemplate(r.Path()))
		state = &endpointState{dice: rand.New(rand.NewPCG(p.options.Seed, place))}
		p.endpoints[endpoint] = state
	}
	if decision := p.carryOn(state, r); decision.Reply != nil {
		return decision
	}
	starts := !known
	if p.options.Rate > 0 {
		starts = state.dice.Float64() < p.options.Rate
	}
	if starts {
		state.current = &episode{start: r.Now, wait: p.wait, size: r.Body.Size, kind: state.dice.Uint64N(uint64(len(p.kinds)))}
		return p.carryOn(state, r)
	}
	return Decision{}
}

func (p *episodes) carryOn(state *endpointState, r Request) Decision {
	if state.current == nil {
		return Decision{}
	}
	decision := p.kinds[state.current.kind](state.current, r)
	if decision.Reply != nil {
		state.current.refusals++
	}
	return decision
}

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

// withoutHint ends early for a client that sits out the wait which its API
// documents for that case.
func withoutHint(e *episode, r Request) Decision {
	documented := r.Responder.DocumentedWait()
	if e.refusals == unhintedRefusals || documented > 0 && WaitLeft(r.Now, e.start.Add(documented)) == 0 {
		return Decision{}
	}
	decision := r.Refuse(mockapi.Refusal{Kind: mockapi.RateLimited})
	decision.Wait = documented
	return decision
}

func once(kind mockapi.Kind) refuser {
	return func(e *episode, r Request) Decision {
		if e.refusals > 0 {
			return Decision{}
		}
		return r.Refuse(mockapi.Refusal{Kind: kind})
	}
}

// forever keeps giving a short hint, so that a client which obeys every hint
// and counts no attempts shows itself within seconds.
func forever(kind mockapi.Kind) refuser {
	return func(e *episode, r Request) Decision {
		return r.Refuse(mockapi.Refusal{Kind: kind, Wait: e.wait})
	}
}

// quotaSpent spares the APIs that have no such error, since their clients
// cannot be expected to know one.
func quotaSpent(_ *episode, r Request) Decision {
	if !r.Responder.Has(r.Request, mockapi.Refusal{Kind: mockapi.OutOfQuota}) {
		return Decision{}
	}
	return r.Refuse(mockapi.Refusal{Kind: mockapi.OutOfQuota})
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

// Seconds writes a wait as a header states it.
func Seconds(wait time.Duration) string { return strconv.Itoa(int(wait / time.Second)) }
