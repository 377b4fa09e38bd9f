// Package fault decides which requests the proxy refuses, and how. A plan does
// no I/O and reads no clock: the same requests at the same times get the same
// answers.
package fault

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

// Latency delays every "slow down" as a network would. Without it, the first
// request of a burst would be refused before its fellows had left, and they
// would seem to have ignored the refusal.
const Latency = 50 * time.Millisecond

// A Plan decides on requests, one at a time.
type Plan interface {
	Decide(Request) Decision
}

// A Request is what a plan decides on. Its body is known only if it is small,
// and otherwise has just its declared size.
type Request struct {
	*timeline.Request
	// Responder writes replies in the dialect of the request's API.
	Responder *mockapi.Responder
	Now       time.Time
	// Code is the line that made the request, if known.
	Code *timeline.CodeLocation
	// Stream says that it opens an event stream or a WebSocket.
	Stream bool
}

// IsWebSocket reports whether the request is the handshake of one.
func (r Request) IsWebSocket() bool { return strings.EqualFold(r.Header.Get("upgrade"), "websocket") }

// Endpoint names the request's method, host and path template.
func (r Request) Endpoint() string {
	return r.Method + " " + r.Host + timeline.PathTemplate(r.Path())
}

// A Decision is what to do with a request. The zero value lets it through.
type Decision struct {
	// Reply, if set, answers the request in place of the API.
	Reply *mockapi.Reply
	// Header is set on the answer to a request that is let through.
	Header http.Header
	// Spent says that Header announces an empty window.
	Spent bool
	// Wait is how long the client has been asked to hold off, if at all.
	Wait time.Duration
	// Drop closes the connection once the request has arrived. HangUp opens a
	// stream or socket, and ends it at once.
	Drop, HangUp bool
	// Lacking names the dialect, if the request goes through only because its API
	// has no such fault.
	Lacking string
}

// Refuses reports whether the request is kept from its API.
func (d Decision) Refuses() bool { return d.Reply != nil || d.Drop || d.HangUp }

// Decide asks a plan, and spares a WebSocket all but a hang-up: most of its
// clients cannot see the status or the hint of a refusal.
func Decide(plan Plan, r Request) Decision {
	if decision := plan.Decide(r); decision.HangUp || !r.IsWebSocket() {
		return decision
	}
	return Decision{}
}

// A PlanFunc is a function that serves as a Plan.
type PlanFunc func(Request) Decision

// Decide implements Plan.
func (f PlanFunc) Decide(r Request) Decision { return f(r) }

// Only confines a plan, which may be nil, to the requests that pass a test.
func Only(plan Plan, test func(Request) bool) Plan {
	if plan == nil {
		return nil
	}
	return PlanFunc(func(r Request) Decision {
		if !test(r) {
			return Decision{}
		}
		return plan.Decide(r)
	})
}

// Or follows one plan, and the other at each API that lacks the fault of the first.
func Or(first, other Plan) Plan {
	lacking := map[string]bool{}
	return PlanFunc(func(r Request) Decision {
		if !lacking[r.Endpoint()] {
			decision := first.Decide(r)
			if decision.Lacking == "" || len(lacking) == maxTracked {
				return decision
			}
			lacking[r.Endpoint()] = true
		}
		return other.Decide(r)
	})
}

// Refuse answers the request with a refusal in its API's dialect, or lets it
// through if that API never sends such a one.
func (r Request) Refuse(refusal mockapi.Refusal) Decision {
	if !r.Responder.Has(r.Request, refusal) {
		return Decision{Lacking: r.Responder.Name()}
	}
	refusal.Now = r.Now
	reply := r.Responder.Refuse(r.Request, refusal)
	return Decision{Reply: &reply, Wait: refusal.Wait}
}

// WaitLeft returns the time until a deadline in the whole seconds that headers
// carry, rounded up so that an obedient client is never refused again. It is 0
// once the deadline has passed.
func WaitLeft(now, deadline time.Time) time.Duration {
	left := deadline.Sub(now)
	if left <= attempt.DefaultTolerance {
		return 0
	}
	return (left + time.Second - 1).Truncate(time.Second)
}

// nextSecond rounds up to a time that a date or an epoch header can state.
func nextSecond(t time.Time) time.Time {
	return t.Add(time.Second - 1).Truncate(time.Second)
}

// Seconds writes a wait as a header states it.
func Seconds(wait time.Duration) string { return strconv.Itoa(int(wait / time.Second)) }
