package fault

import (
	"math/rand/v2"
	"time"

	"github.com/cespare/xxhash/v2"

	"retrylint/analyze/attempt"
	"retrylint/timeline"
)

// maxTracked bounds a plan's memory. Further endpoints or hosts get no faults.
const maxTracked = 100_000

// An episode is one spell of trouble at one endpoint.
type episode struct {
	start time.Time
	wait  time.Duration
	// size is that of the body which started it.
	size     int64
	refusals int
	// kind picks among the faults of a preset.
	kind uint64
	// calls counts the refusals of each call, for a fault that tells them apart.
	calls    map[uint64]*refusedCall
	identity attempt.Options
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
	if decision := p.carryOn(state, r); decision.Refuses() {
		return decision
	}
	starts := !known
	if p.options.Rate > 0 {
		starts = state.dice.Float64() < p.options.Rate
	}
	if starts {
		state.current = &episode{start: r.Now, wait: p.wait, size: r.Body.Size, identity: p.options.Identity, kind: state.dice.Uint64N(uint64(len(p.kinds)))}
		return p.carryOn(state, r)
	}
	return Decision{}
}

func (p *episodes) carryOn(state *endpointState, r Request) Decision {
	if state.current == nil {
		return Decision{}
	}
	decision := p.kinds[state.current.kind](state.current, r)
	if decision.Refuses() {
		state.current.refusals++
	}
	return decision
}
