package link_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"time"

	"retrylint/analyze"
	"retrylint/internal/scripted"
	"retrylint/timeline"
)

func instant(seconds float64) timeline.Instant {
	return timeline.At(scripted.Epoch).Add(time.Duration(seconds * float64(time.Second)))
}

// A client returns its n-th wait in seconds, given the one before.
type client struct {
	name string
	wait func(random *rand.Rand, n, previous float64) float64
	// deaf ignores hints, and endless has no limit of attempts.
	deaf, endless bool
}

func fullJitter(r *rand.Rand, n, _ float64) float64 { return r.Float64() * min(30, math.Exp2(n)) }

func equalJitter(r *rand.Rand, n, _ float64) float64 {
	return min(30, math.Exp2(n)) * (1 + r.Float64()) / 2
}

func fixed(seconds float64) func(*rand.Rand, float64, float64) float64 {
	return func(*rand.Rand, float64, float64) float64 { return seconds }
}

var correctClients = []client{
	{name: "full jitter", wait: fullJitter},
	{name: "equal jitter", wait: equalJitter},
	{name: "decorrelated jitter", wait: func(r *rand.Rand, _, previous float64) float64 { return min(30, 1+r.Float64()*(3*max(previous, 1)-1)) }},
	{name: "2^n + random", wait: func(r *rand.Rand, n, _ float64) float64 { return math.Exp2(n) + r.Float64() }},
	{name: "25% jitter", wait: func(r *rand.Rand, n, _ float64) float64 { return min(8, math.Exp2(n)/2) * (1 - r.Float64()/4) }},
	{name: "at once, then jitter", wait: func(r *rand.Rand, n, _ float64) float64 { return min(n, 1) * equalJitter(r, n-1, 0) }},
	{name: "one retry in all", wait: func(_ *rand.Rand, n, _ float64) float64 { return 0.3 + n*1e3 }},
}

// A world is one capture: callers of one request, and a server with an outage.
type world struct {
	*rand.Rand
	client    client
	exchanges []*timeline.Exchange
	// The outage lasts from one time until another. With a hint, in seconds, it says so.
	from, until float64
	hint        int
	dated       bool
	skew        time.Duration
	slowest     float64
	attempts    int
	// starved delays the client's timers now and then.
	starved bool
	// retries is the truth.
	retries int
}

func newWorld(random *rand.Rand, c client, hinted bool) *world {
	w := &world{Rand: random, client: c, dated: random.IntN(4) == 0, attempts: 4 + random.IntN(3)}
	w.from, w.slowest = w.between(4, 8), []float64{0.015, 0.06, 0.25}[w.IntN(3)]
	w.until, w.skew = w.from+w.between(4, 14), time.Duration(w.between(-600, 600)*float64(time.Second))
	if hinted {
		w.hint = 2 + w.IntN(4)
	}
	if c.endless {
		w.attempts = 12 + w.IntN(10)
	}
	return w
}

func (w *world) between(low, high float64) float64 { return low + w.Float64()*(high-low) }

func (w *world) down(at float64) bool { return w.from <= at && at < w.until }

// send returns when the answer came.
func (w *world) send(target string, connection uint64, at float64, fails bool) float64 {
	answered, response := at+w.between(0.004, w.slowest), timeline.Response{Status: http.StatusOK}
	if fails {
		answered, response.Status = at+w.between(0.004, min(w.slowest, 0.06)), http.StatusServiceUnavailable
	}
	if fails && w.hint > 0 {
		hint, serverTime := strconv.Itoa(w.hint), instant(answered).Time().Add(w.skew)
		if w.dated {
			hint = serverTime.Add(time.Duration(w.hint) * time.Second).Format(http.TimeFormat)
		}
		response.Header = timeline.NewHeader("retry-after", hint, "date", serverTime.Format(http.TimeFormat))
	}
	w.exchanges = append(w.exchanges, &timeline.Exchange{
		Request:  timeline.Request{Method: "GET", Scheme: "https", Host: "api.test", Target: target},
		Response: response, Connection: connection, Issued: instant(at), Sent: instant(at), Received: instant(answered),
	})
	return answered
}

func (w *world) sleep(from, seconds float64) float64 {
	if w.starved && w.IntN(3) == 0 {
		seconds += w.ExpFloat64() * 0.06
	}
	return from + seconds + w.between(0.001, 0.006)
}

// call makes attempts until one succeeds, and returns when it ended.
func (w *world) call(c client, target string, connection uint64, at float64, fails func(attempt int, at float64) bool) float64 {
	for n, wait := 0, 0.0; ; n++ {
		failed := fails(n, at)
		answered := w.send(target, connection, at, failed)
		if !failed || n+1 == w.attempts || c.wait == nil {
			return answered
		}
		if wait = c.wait(w.Rand, float64(n), wait); wait > 100 {
			return answered
		}
		w.retries++
		if at = w.sleep(answered, wait); w.hint > 0 && !c.deaf {
			at = w.sleep(answered, float64(w.hint))
		}
	}
}

func (w *world) inOutage(_ int, at float64) bool { return w.down(at) }

// burst starts identical calls at about one time, with nothing healthy before.
func (w *world) burst(workers uint64, connectionOf func(worker uint64) uint64) {
	spread, succeeds := []float64{0.02, 0.5, 3}[w.IntN(3)], w.IntN(2) == 0
	for worker := range workers {
		first := len(w.exchanges)
		w.call(w.client, "/a", connectionOf(worker), w.between(0, spread), func(n int, _ float64) bool { return n+1 < w.attempts || !succeeds })
		if connectionOf(worker) != connectionOf(worker+1) {
			w.exchanges[first].Issued -= timeline.Instant(time.Millisecond) // it connects first
		}
	}
}

// pool is workers that each think a little between calls. The first may be another client.
func (w *world) pool(first client) {
	workers, think := 4+w.IntN(21), w.between(0.2, 1.5)
	for c := first; workers > 0; c, workers = w.client, workers-1 {
		for at := w.between(0, think); at < w.until+3; at += w.between(0, think) {
			at = w.call(c, "/a", 0, at, w.inOutage)
		}
	}
	w.shareConnections()
}

// arrivals is users who come at random, each for one of so many requests.
func (w *world) arrivals(c client, targets int) {
	rate := math.Exp(w.between(math.Log(2), math.Log(40))) * math.Cbrt(float64(targets))
	for at := 0.0; at < w.until+3; at += w.ExpFloat64() / rate {
		w.call(c, "/a/"+strconv.Itoa(int(math.Pow(float64(targets), w.Float64()))), 0, at, w.inOutage)
	}
	w.shareConnections()
}

// breaker stops after five failures, and then lets one request through now and then.
func (w *world) breaker() {
	rate, rest, failures, closed := w.between(3, 40), w.between(0.5, 2), 0, 0.0
	for at := 0.0; at < w.until+4; at += w.ExpFloat64() / rate {
		if at < closed {
			continue
		}
		answered := w.send("/a", 0, at, w.down(at))
		if failures++; !w.down(at) {
			failures = 0
		} else if failures >= 5 {
			closed = answered + rest
		}
	}
	w.shareConnections()
}

// pollers keep their pace, and hold back for a hint.
func (w *world) pollers() {
	pace, jitter, clocked := w.between(0.3, 1.5), []float64{0, 0, 0.2}[w.IntN(3)], w.IntN(2) == 0
	for range 1 + w.IntN(8) {
		for at := w.between(0, pace); at < w.until+float64(w.hint)+3; {
			answered, rest := w.send("/a", 0, at, w.down(at)), pace*w.between(1-jitter, 1+jitter)
			switch {
			case w.down(at) && w.hint > 0:
				at = w.sleep(answered, float64(w.hint))
			case clocked:
				at = w.sleep(at, rest)
			default:
				at = w.sleep(answered, rest)
			}
		}
	}
	w.shareConnections()
}

// queue starts a job as soon as a slot is free. One that fails gives its slot up
// while it waits, so every answer is followed at once.
func (w *world) queue() {
	w.from, w.until, w.slowest = w.from/4, w.from/4+w.between(0.5, 2), 0.25
	for range 2 + w.IntN(7) {
		for at := w.between(0, 0.02); at < w.until+1; {
			at = w.sleep(w.send("/a", 0, at, w.down(at)), 0)
		}
	}
	w.shareConnections()
}

// shareConnections hands them out as a pool does: the one idle for the shortest time, or the longest.
func (w *world) shareConnections() {
	slices.SortFunc(w.exchanges, func(a, b *timeline.Exchange) int { return cmp.Compare(a.Sent, b.Sent) })
	var freed []timeline.Instant
	latest := w.IntN(2) == 0
	for _, exchange := range w.exchanges {
		pick := len(freed)
		for i, at := range freed {
			if at <= exchange.Sent && (pick == len(freed) || at > freed[pick] == latest) {
				pick = i
			}
		}
		if pick == len(freed) {
			freed = append(freed, 0)
		}
		freed[pick], exchange.Connection = exchange.Received, uint64(pick+1)
	}
}

// keep cuts the capture down to a stretch of time.
func (w *world) keep(from, until float64) {
	w.exchanges = slices.DeleteFunc(w.exchanges, func(e *timeline.Exchange) bool { return e.Sent < instant(from) || e.Received > instant(until) })
}

func (w *world) lint() *analyze.Result { return scripted.Lint(analyze.Settings{}, w.exchanges) }
