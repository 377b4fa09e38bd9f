package link_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// eachWorld fills a few worlds of a shape, with correct clients and faulty ones in turn.
func eachWorld(s shape, worlds int, visit func(n int, w *world)) {
	for n := range worlds {
		random := rand.New(rand.NewPCG(0, uint64(n)))
		c := correctClients[random.IntN(len(correctClients))]
		if n%2 == 1 {
			c = faults[random.IntN(len(faults))].client
		}
		w := newWorld(random, c, random.IntN(2) == 0)
		s.fill(w)
		visit(n, w)
	}
}

func TestUnrelatedTrafficChangesNoFinding(t *testing.T) {
	findingsOf := func(w *world) (found []string) {
		for _, f := range w.lint().Findings {
			// That a throttle was never retried shows only if the capture goes on.
			if f.Endpoint.Host == "api.test" && f.Rule != "unretried-throttle" {
				found = append(found, fmt.Sprint(f.Rule, f.Evidence[0].Sent, f.Message))
			}
		}
		slices.Sort(found)
		return found
	}
	for _, s := range []shape{alone, threeApart, threeSharing, dozen, pool, catalogue, pollers} {
		eachWorld(s, 4, func(n int, w *world) {
			want, other := findingsOf(w), newWorld(w.Rand, deafSleeper, true)
			other.burst(3, sharedConnection)
			other.arrivals(client{}, 1)
			other.send("/late", 0, other.until+other.between(30, 900), false)
			for _, exchange := range other.exchanges {
				exchange.Request.Host, exchange.Connection = "other.test", exchange.Connection+1000
			}
			w.exchanges = append(w.exchanges, other.exchanges...)
			if got := findingsOf(w); !slices.Equal(got, want) {
				t.Errorf("%s, world %d: got %q, want %q", s.name, n, got, want)
			}
		})
	}
}

func TestACountOfRetriesIsRightOrUnknown(t *testing.T) {
	const worlds = 24
	for _, q := range []quota{{alone, 100}, {threeApart, 40}, {threeSharing, 0}, {dozen, 0}, {pool, 0}, {backend, 0}, {breaker, 0}} {
		known, wrong := 0.0, 0
		eachWorld(q.shape, worlds, func(_ int, w *world) {
			endpoints := w.lint().Endpoints
			if len(endpoints) == 0 || endpoints[0].Ambiguous {
				return
			}
			if known++; max(endpoints[0].Retries-w.retries, w.retries-endpoints[0].Retries) > w.retries/10 {
				wrong++
			}
		})
		// Workers that happen to take turns look like one client.
		if wrong > 1 || 100*known/worlds < q.percent {
			t.Errorf("%s: the count is known in %v of %d worlds, and wrong in %d", q.shape.name, known, worlds, wrong)
		}
	}
}
