package link_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"retrylint/analyze"
	"retrylint/internal/testenv"
)

var (
	captures = flag.Int("captures", 600, "captures to simulate for each correct row; a faulty row has a quarter as many")
	seed     = flag.Uint64("seed", 1, "seed of the simulation")
)

// A shape fills a world with traffic.
type shape struct {
	name string
	fill func(*world)
}

func sharedConnection(uint64) uint64 { return 1 }

var (
	alone        = shape{"one client", func(w *world) { w.burst(1, sharedConnection) }}
	threeApart   = shape{"3 workers, a connection each", func(w *world) { w.burst(3, func(worker uint64) uint64 { return worker + 1 }) }}
	threeSharing = shape{"3 workers, one connection", func(w *world) { w.burst(3, sharedConnection) }}
	dozen        = shape{"12 workers at once", func(w *world) { w.burst(12, sharedConnection) }}
	fifty        = shape{"50 workers at once", func(w *world) { w.burst(50, sharedConnection) }}
	pool         = shape{"a pool on one URL", func(w *world) { w.pool(w.client) }}
	users        = shape{"Poisson arrivals", func(w *world) { w.arrivals(w.client, 1) }}
	backend      = shape{"Poisson arrivals, no retries", func(w *world) { w.arrivals(client{}, 1) }}
	catalogue    = shape{"Poisson arrivals at 200 URLs, no retries", func(w *world) { w.arrivals(client{}, 200) }}
	breaker      = shape{"a circuit breaker", func(w *world) { w.hint = 0; w.breaker() }}
	pollers      = shape{"pollers of one URL", (*world).pollers}
)

func anyBusy(w *world) { []shape{pool, users, backend, pollers}[w.IntN(4)].fill(w) }

var correctShapes = []shape{
	alone, threeApart, threeSharing, dozen, fifty, pool, users, backend, catalogue, breaker, pollers,
	{"a queue that keeps its slots full", (*world).queue},
	{"a capture that ends in the outage", func(w *world) { anyBusy(w); w.keep(0, w.between(w.from, w.until)) }},
	{"a capture that starts in the outage", func(w *world) { anyBusy(w); w.keep(w.between(w.from, (w.from+w.until)/2), 1e3) }},
	{"a starved client", func(w *world) { w.starved = true; []shape{alone, threeSharing, {fill: anyBusy}}[w.IntN(3)].fill(w) }},
}

// A fault is a faulty client, the rule that it breaks, and how often that must
// be found in each shape.
type fault struct {
	client client
	hinted bool
	rule   string
	least  []quota
}

type quota struct {
	shape   shape
	percent float64
}

var (
	deafSleeper = client{name: "fixed sleep, ignores hints", wait: fixed(0.7), deaf: true}
	deafJitter  = client{name: "full jitter, ignores hints", wait: fullJitter, deaf: true}
)

var faults = []fault{
	{client{name: "fixed sleep", wait: fixed(1)}, false, "missing-backoff", []quota{{alone, 100}, {threeApart, 88}, {threeSharing, 78}, {dozen, 88}, {fifty, 82}, {pool, 88}, {users, 78}}},
	{client{name: "no wait", wait: fixed(0)}, false, "missing-backoff", []quota{{alone, 100}, {threeApart, 65}, {threeSharing, 60}, {dozen, 45}, {fifty, 24}, {pool, 55}, {users, 80}}},
	{deafSleeper, true, "early-retry", []quota{{alone, 100}, {threeApart, 82}, {threeSharing, 78}, {dozen, 78}, {fifty, 80}, {pool, 97}, {users, 74}}},
	{deafJitter, true, "early-retry", []quota{{alone, 97}, {threeApart, 87}}},
	// On shared connections such retries look like more users, whose requests go into the wait.
	{deafJitter, true, "request-while-throttled", []quota{{threeSharing, 90}, {dozen, 90}, {fifty, 90}, {pool, 90}}},
	{client{name: "one worker ignores hints", wait: equalJitter}, true, "early-retry", []quota{
		{shape{"a pool on one URL", func(w *world) { w.pool(client{wait: fixed(0.2), deaf: true}) }}, 62},
	}},
	{client{name: "no limit, obeys hints", wait: equalJitter, endless: true}, true, "unbounded-retries", []quota{{alone, 100}, {threeApart, 78}, {threeSharing, 78}}},
	{client{name: "no limit, equal jitter", wait: equalJitter, endless: true}, false, "unbounded-retries", []quota{{alone, 98}, {threeApart, 93}}},
	{client{name: "no limit, full jitter", wait: fullJitter, endless: true}, false, "unbounded-retries", []quota{{alone, 76}, {threeApart, 96}}},
}

// share returns the percentage of simulated captures that have a finding.
func share(captures int, s shape, clients []client, hints []bool, counts func(analyze.Finding) bool) float64 {
	found := 0
	for n := range captures {
		random := rand.New(rand.NewPCG(*seed, uint64(n)))
		w := newWorld(random, clients[random.IntN(len(clients))], hints[n%len(hints)])
		s.fill(w)
		if slices.ContainsFunc(w.lint().Findings, counts) {
			found++
		}
	}
	return 100 * float64(found) / float64(captures)
}

// TestSimulation holds the linker to its error rates. With -v it prints them.
func TestSimulation(t *testing.T) {
	testenv.Long(t)
	for _, s := range correctShapes {
		t.Run("correct/"+s.name, func(t *testing.T) {
			t.Parallel()
			accused := share(*captures, s, correctClients, []bool{false, true}, func(f analyze.Finding) bool { return f.Level == analyze.Error })
			if t.Logf("%-45s an error in %.2f%% of captures", s.name, accused); accused >= 0.5 {
				t.Fail()
			}
		})
	}
	for _, f := range faults {
		for _, q := range f.least {
			t.Run("faulty/"+f.client.name+"/"+q.shape.name, func(t *testing.T) {
				t.Parallel()
				caught := share(*captures/4, q.shape, []client{f.client}, []bool{f.hinted}, func(found analyze.Finding) bool { return found.Rule == f.rule })
				if t.Logf("%-28s %-30s %s in %.1f%% of captures", f.client.name, q.shape.name, f.rule, caught); caught < q.percent {
					t.Fail()
				}
			})
		}
	}
}
