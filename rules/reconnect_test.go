package rules_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"retrylint/analyze"
	"retrylint/internal/scripted"
	"retrylint/internal/testenv"
	"retrylint/timeline"
)

// A reconnector gives its wait, in seconds, after so many early ends.
type reconnector func(random *rand.Rand, failures int) float64

func doubling(base, limit float64, failures int) float64 {
	return min(base*float64(int(1)<<min(failures, 30)), limit)
}

// outage has clients lose one socket together, and reopen it until the server
// is back or the capture ends.
func outage(random *rand.Rand, wait reconnector, clients int, length time.Duration) (exchanges []*timeline.Exchange) {
	recovers, latency := random.IntN(2) == 0, time.Duration(5+random.IntN(80))*time.Millisecond
	for range clients {
		for at, failures := time.Duration(0), 0; at <= length; failures++ {
			at += time.Duration(wait(random, failures)*float64(time.Second)) + time.Duration(random.IntN(4000))*time.Microsecond
			e := &timeline.Exchange{
				Request:  timeline.Request{Method: "GET", Scheme: "https", Host: "api.test", Target: "/ws", Header: timeline.NewHeader("upgrade", "websocket")},
				Response: timeline.Response{Status: 101, Body: timeline.Body{End: timeline.EndedByServer}},
				Sent:     timeline.At(scripted.Epoch.Add(at)),
			}
			e.Received, e.Finished = e.Sent.Add(latency), e.Sent.Add(latency)
			if at > length {
				e.Response.Body.End = timeline.StillOpen
			}
			if at <= length || recovers {
				exchanges = append(exchanges, e)
			}
			at += latency
		}
	}
	return exchanges
}

// stormShare returns the share of outages in which a reconnector is reported.
func stormShare(wait reconnector, clients []int, lengths ...time.Duration) float64 {
	outages, reported := 100, 0
	if testenv.IsLong() {
		outages = 1000
	}
	for seed := range outages {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		length := lengths[random.IntN(len(lengths))] * time.Second
		if len(scripted.Lint(analyze.Settings{}, outage(random, wait, clients[seed%len(clients)], length)).Findings) > 0 {
			reported++
		}
	}
	return float64(reported) / float64(outages)
}

func TestReconnectsThatBackOffAreSeldomReported(t *testing.T) {
	for name, wait := range map[string]reconnector{
		"doubling to 2.5 s":  func(_ *rand.Rand, n int) float64 { return doubling(0.2, 2.5, n) },
		"doubling to 30 s":   func(_ *rand.Rand, n int) float64 { return doubling(1, 30, n) },
		"linear":             func(_ *rand.Rand, n int) float64 { return min(0.5*float64(n+1), 5) },
		"full jitter":        func(r *rand.Rand, n int) float64 { return r.Float64() * doubling(1, 30, n) },
		"full jitter, fast":  func(r *rand.Rand, n int) float64 { return r.Float64() * doubling(0.1, 5, n) },
		"half either way":    func(r *rand.Rand, n int) float64 { return min((0.5+r.Float64())*doubling(1, 99, n), 5) },
		"a second of jitter": func(r *rand.Rand, n int) float64 { return r.Float64() + doubling(0.5, 8, n) },
	} {
		share := stormShare(wait, []int{1, 1, 2, 3, 5, 10, 40}, 2, 4, 8, 16, 32, 64)
		if t.Logf("%s: %.2f%%", name, 100*share); share > 0.01 {
			t.Errorf("%s is reported in %.1f%% of outages", name, 100*share)
		}
	}
}

func TestReconnectsThatDoNotBackOffAreReported(t *testing.T) {
	for name, c := range map[string]struct {
		wait    reconnector
		clients []int
		least   float64
	}{
		"no wait":    {func(*rand.Rand, int) float64 { return 0.01 }, []int{1, 3}, 0.99},
		"a second":   {func(*rand.Rand, int) float64 { return 1 }, []int{1, 2, 5, 20}, 0.99},
		"0.5 to 3 s": {func(r *rand.Rand, _ int) float64 { return 0.5 + 2.5*r.Float64() }, []int{1}, 0.85},
		"up to 1 s":  {func(r *rand.Rand, _ int) float64 { return r.Float64() }, []int{1}, 0.75},
	} {
		share := stormShare(c.wait, c.clients, 20, 40)
		if t.Logf("%s: %.2f%%", name, 100*share); share < c.least {
			t.Errorf("%s is reported in only %.1f%% of outages", name, 100*share)
		}
	}
}
