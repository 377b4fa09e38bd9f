package rules_test

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"retrylint/analyze"
	"retrylint/internal/testenv"
	"retrylint/timeline"
)

var simulatedCalls = flag.Int("calls", 5000, "calls to simulate for each client and setting")

const crowd = 50

// A client returns its n-th wait in seconds, given the one before.
type client struct {
	name string
	wait func(random *rand.Rand, n, previous float64) float64
	// ignoresHints and fixed say which finding it deserves.
	ignoresHints, fixed bool
}

var clients = []client{
	{name: "full jitter", wait: fullJitter},
	{name: "equal jitter", wait: func(r *rand.Rand, n, _ float64) float64 { return min(30, math.Exp2(n)) * (1 + r.Float64()) / 2 }},
	{name: "decorrelated jitter", wait: func(r *rand.Rand, _, previous float64) float64 { return min(30, 1+r.Float64()*(3*max(previous, 1)-1)) }},
	{name: "2^n + random", wait: func(r *rand.Rand, n, _ float64) float64 { return math.Exp2(n) + r.Float64() }},
	{name: "25% jitter", wait: func(r *rand.Rand, n, _ float64) float64 { return min(8, math.Exp2(n)/2) * (1 - r.Float64()/4) }},
	{name: ".NET handler", wait: dotnetHandler()},
	{name: "fixed sleep", fixed: true, wait: func(*rand.Rand, float64, float64) float64 { return 1 }},
	{name: "fixed sleep, ignores hints", ignoresHints: true, wait: func(*rand.Rand, float64, float64) float64 { return 0.7 }},
	{name: "full jitter, ignores hints", ignoresHints: true, wait: fullJitter},
}

func fullJitter(r *rand.Rand, n, _ float64) float64 { return r.Float64() * min(30, math.Exp2(n)) }

// dotnetHandler is Polly's jittered backoff from 2 s: the steps between
// random points on one smooth curve.
func dotnetHandler() func(*rand.Rand, float64, float64) float64 {
	last := 0.0
	return func(r *rand.Rand, n, _ float64) float64 {
		if n == 0 {
			last = 0
		}
		t := n + r.Float64()
		point := math.Exp2(t) * math.Tanh(math.Sqrt(4*t))
		wait := (point - last) / 1.4 * 2
		last = point
		return wait
	}
}

// A world is one capture: identical calls, and a server with an outage.
type world struct {
	random    *rand.Rand
	exchanges []*timeline.Exchange
	// hint is the wait that the server asks for in seconds, if any.
	hint  int
	dated bool
	skew  time.Duration
}

func (w *world) between(low, high time.Duration) time.Duration {
	return low + time.Duration(w.random.Int64N(int64(high-low)))
}

func (w *world) send(target string, connection uint64, at time.Time, fails bool) (answered time.Time) {
	answered = at.Add(w.between(5*time.Millisecond, 60*time.Millisecond))
	serverTime := answered.Add(w.skew).UTC()
	response := timeline.Response{Status: http.StatusOK}
	if fails {
		response.Status = http.StatusServiceUnavailable
	}
	if fails && w.hint > 0 && target == "/items" {
		hint := strconv.Itoa(w.hint)
		if w.dated {
			hint = serverTime.Add(time.Duration(w.hint) * time.Second).Format(http.TimeFormat)
		}
		response.Header = timeline.NewHeader("retry-after", hint, "date", serverTime.Format(http.TimeFormat))
	}
	w.exchanges = append(w.exchanges, &timeline.Exchange{
		Request:  timeline.Request{Method: "GET", Scheme: "https", Host: "api.test", Target: target},
		Response: response, Connection: connection, Issued: timeline.At(at), Sent: timeline.At(at), Received: timeline.At(answered),
	})
	return answered
}

func (w *world) call(c client, connection uint64, at time.Time, attempts int, succeeds bool) {
	wait := 0.0
	for n := range attempts {
		answered := w.send("/items", connection, at, n < attempts-1 || !succeeds)
		wait = c.wait(w.random, float64(n), wait)
		sleep := wait
		if w.hint > 0 && !c.ignoresHints {
			sleep = float64(w.hint)
		}
		at = answered.Add(time.Duration(sleep*float64(time.Second)) + w.between(time.Millisecond, 8*time.Millisecond))
	}
}

// simulate lints one world, in which so many workers make the same call while
// a poller keeps its pace through the outage.
func simulate(random *rand.Rand, c client, workers int, hinted bool) []analyze.Finding {
	w := &world{random: random, dated: random.IntN(2) == 0}
	w.skew = w.between(-10*time.Minute, 10*time.Minute)
	if hinted {
		w.hint = 4 + random.IntN(3)
	}
	attempts, succeeds := 4+random.IntN(3), random.IntN(2) == 0
	spread := []time.Duration{20 * time.Millisecond, 500 * time.Millisecond, 3 * time.Second}[random.IntN(3)]
	for worker := range uint64(workers) {
		// A crowd has to be sorted out from times alone. A few workers that
		// never overlap cannot be, so those keep a connection each.
		connection := worker + 1
		if workers >= crowd {
			connection = 0
		}
		w.call(c, connection, epoch.Add(w.between(0, spread)), attempts, succeeds)
	}
	for round := -3; round < 15; round++ {
		w.send("/feed", 0, epoch.Add(time.Duration(round)*time.Second+w.between(0, 10*time.Millisecond)), 0 <= round && round < 12)
	}
	return lint(w.exchanges).Findings
}

// TestSimulation holds the rules to their error rates. With -v it prints them.
func TestSimulation(t *testing.T) {
	testenv.Long(t)
	for _, c := range clients {
		for _, workers := range []int{1, 3, crowd} {
			for _, hinted := range []bool{false, true} {
				if c.fixed && hinted || c.ignoresHints && !hinted {
					continue
				}
				t.Run(fmt.Sprintf("%s/%d workers/hinted=%t", c.name, workers, hinted), func(t *testing.T) { measure(t, c, workers, hinted) })
			}
		}
	}
}

func measure(t *testing.T, c client, workers int, hinted bool) {
	random := rand.New(rand.NewPCG(uint64(workers), 2026))
	deserved := ""
	if c.fixed {
		deserved = "missing-backoff"
	} else if c.ignoresHints {
		deserved = "early-retry"
	}
	worlds, caught, undeserved := max(*simulatedCalls/workers, 200), 0, map[string]int{}
	for range worlds {
		findings := simulate(random, c, workers, hinted)
		if slices.ContainsFunc(findings, func(f analyze.Finding) bool { return f.Rule == deserved }) {
			caught++
		}
		for _, f := range findings {
			// Whoever sends during a wait deserves the first, and a fixed sleep the second.
			fair := f.Rule == "request-while-throttled" && (workers > 1 || c.ignoresHints) || f.Rule == "missing-jitter" && c.fixed
			if f.Rule != deserved && !fair {
				undeserved[f.Rule]++
			}
		}
	}
	alarms := 0
	for _, count := range undeserved {
		alarms += count
	}
	alarmRate, caughtRate := 100*float64(alarms)/float64(worlds*workers), 100*float64(caught)/float64(worlds)
	t.Logf("undeserved %.3f%% of calls %v; %s in %.2f%% of captures", alarmRate, undeserved, cmp.Or(deserved, "nothing due,"), caughtRate)
	if alarmRate >= 0.1 || deserved != "" && caughtRate <= 99 {
		t.Fail()
	}
}
