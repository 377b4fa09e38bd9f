package probe

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/proxy"
	"retrylint/proxy/fault"
	"retrylint/timeline"
)

// A request is one attempt, and what the proxy did with it.
type request struct {
	*attempt.Attempt
	spot spot
	// refused says that it met the scenario's fault, which asked for wait.
	refused bool
	wait    time.Duration
	// delay is how much later than planned the refusal left.
	delay time.Duration
	// held says that it would have gone through, and got no answer.
	held bool
	// lasting says that it opened a stream or socket that did not soon end.
	lasting bool
	write   bool
}

// done reports whether it succeeded, or would have.
func (r *request) done() bool { return !r.refused && (r.held || r.Succeeded()) }

func (r *request) staysOpen() bool { return r.lasting && r.Channel != provider.Call }

// A spot is an endpoint and a call site, in a form that holds from run to run.
type spot struct{ endpoint, site string }

// firstEphemeralPort is where the ports begin that a server gets by asking for any.
const firstEphemeralPort = 32768

func spotOf(r *timeline.Request, code *timeline.CodeLocation) spot {
	host := r.Host
	name, port := timeline.SplitHost(host)
	address, _ := netip.ParseAddr(name)
	if number, _ := strconv.Atoi(port); number >= firstEphemeralPort && (name == "localhost" || address.IsLoopback()) {
		host = name
	}
	s := spot{endpoint: r.Method + " " + host + timeline.PathTemplate(r.Path())}
	if code == nil {
		return s
	}
	frames := []timeline.CodeLocation{*code}
	if code.Context != nil {
		// One wrapper often sends the requests of a whole program.
		frames = append(frames, code.Context.Callers...)
	}
	for _, frame := range frames {
		s.site += frame.File + ":" + strconv.Itoa(frame.Line) + " "
	}
	return s
}

// traffic is the requests of one run, and the calls that met a fault.
type traffic struct {
	describer *attempt.Describer
	// control is nil in the control itself.
	control *control

	mu       sync.Mutex
	requests []*request
	calls    []*call
	// open are the calls that have not got through.
	open []*call
	// samples holds the first request at each spot that a plan was asked about.
	samples  map[spot]fault.Request
	signsIn  bool
	lastSeen time.Time
	// spentAt is when a success last announced an empty window, and awaited counts
	// the requests that were let through after one.
	spentAt time.Time
	awaited int
}

func (t *traffic) observe(passage proxy.Passage) {
	exchange := passage.Exchange
	var a attempt.Attempt
	if _, err := t.describer.Describe(exchange, t.describer.Host(exchange.Request.Host), &a); err != nil {
		return // Only a saved exchange can fail.
	}
	r := &request{
		Attempt: a.Keep(), spot: spotOf(&exchange.Request, exchange.Code), held: passage.Held,
		lasting: exchange.Response.Body.End == timeline.StillOpen,
		refused: passage.Decision.Refuses(), wait: passage.Decision.Wait,
		write: provider.MayWrite(&exchange.Request),
	}
	if r.refused {
		r.delay = max(r.Answered.Time().Sub(passage.Asked.Now)-fault.Latency, 0)
	}
	if !r.write && provider.IsEventStream(exchange.Response.Header.Get("content-type")) || passage.Decision.HangUp {
		r.Channel = provider.Stream
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests, t.lastSeen = append(t.requests, r), time.Now()
	t.signsIn = t.signsIn || provider.IsSignIn(&exchange.Request)
	if _, known := t.samples[r.spot]; t.control == nil && !known && passage.Asked.Request != nil {
		passage.Asked.Stream = r.Channel == provider.Stream
		t.samples[r.spot] = passage.Asked
	}
	if !r.refused && !t.spentAt.IsZero() {
		t.awaited++
	}
	if passage.Decision.Spent {
		t.spentAt = t.lastSeen
	}
	if t.control != nil {
		t.file(r)
	}
}

// file adds a request to the calls that it is a retry of, or starts one with it.
func (t *traffic) file(r *request) {
	var joined bool
	for _, c := range t.open {
		if c.isRetry(r) {
			c.add(r)
			joined = true
		}
	}
	if !joined {
		if i := slices.IndexFunc(t.open, func(c *call) bool { return c.mayBeRetry(r, t.control) }); i >= 0 {
			t.open[i].add(r)
			t.open[i].guessed, joined = true, true
		}
	}
	if !joined && r.refused {
		c := &call{attempts: []*request{r}}
		t.calls, t.open = append(t.calls, c), append(t.open, c)
	}
	t.open = slices.DeleteFunc(t.open, (*call).through)
}

// after returns the requests that left once this one was answered.
func (t *traffic) after(r *request) []*request {
	return slices.DeleteFunc(slices.Clone(t.requests), func(later *request) bool { return later == r || later.Sent < r.Answered })
}

// leadOf is the first segment of a path, which often names a part of an API.
func leadOf(path string) string {
	lead, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return lead
}
