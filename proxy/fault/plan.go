// Package fault decides which requests the proxy refuses, and how. A plan does
// no I/O and reads no clock: the same requests at the same times get the same
// answers.
package fault

import (
	"net/http"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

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
}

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
}

// Refuse answers the request with a refusal in its API's dialect.
func (r Request) Refuse(refusal mockapi.Refusal) Decision {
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
