// Package mockapi writes the replies with which the proxy stands in for an
// API: its refusals, and the least success that its clients accept.
package mockapi

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"retrylint/provider"
	"retrylint/timeline"
)

// A Refusal is a refusal to be written.
type Refusal struct {
	Kind Kind
	// Wait is the hint, or the time until the window resets. 0 gives no hint.
	Wait time.Duration
	// AsDate writes Retry-After as an HTTP-date.
	AsDate bool
	// Limit and Remaining describe the window.
	Limit, Remaining int
	// Now is the server's clock, for Date and for hints given as a time.
	Now time.Time
}

// A Kind is a class of refusal.
type Kind uint8

const (
	// RateLimited is a 429, or the API's own form of one.
	RateLimited Kind = iota
	// WindowSpent is a refusal with nothing remaining until a reset.
	WindowSpent
	// Unavailable is a 503 or 529.
	Unavailable
	// OutOfQuota is an error that waiting cannot fix.
	OutOfQuota
	// TooLarge is a 413, which is a throttle only with a Wait.
	TooLarge
	// BadGateway is a 502.
	BadGateway
	// BatchItemThrottled is a 200 that throttles the first item of a batch and
	// fails those that depend on it. Outside a batch it is RateLimited.
	BatchItemThrottled
)

// A Reply is a response to be sent. Trailers are in Header, under
// http.TrailerPrefix.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// A Responder writes responses in one dialect.
type Responder struct {
	name    string
	service provider.Service
	// refuse starts from the reply of plain HTTP, with its status and hint.
	refuse  func(*timeline.Request, Refusal, *Reply)
	succeed func(*timeline.Request) Reply
	// window adds the fields that count down a limit. It may be nil.
	window func(Refusal, http.Header)
	// noQuota says that the API has no permanent refusal of its own.
	noQuota bool
	// documentedWait is what the API tells clients to wait when it gives no hint.
	documentedWait time.Duration
}

var responders = []*Responder{&grpcResponder, &gitHubResponder, &anthropicResponder, &googleResponder, &awsResponder, &openAIResponder, &graphResponder, &stripeResponder, &genericResponder}

// Names returns the names that For knows, sorted.
func Names() []string {
	names := make([]string, len(responders))
	for i, r := range responders {
		names[i] = r.name
	}
	slices.Sort(names)
	return names
}

// For returns the named responder. For a name that is not in Names, such as
// "", the request's host or shape chooses.
func For(name string, request *timeline.Request) *Responder {
	i := slices.IndexFunc(responders, func(r *Responder) bool { return r.name == name })
	if i < 0 {
		service := provider.ServiceOf(request)
		i = slices.IndexFunc(responders, func(r *Responder) bool { return r.service == service })
	}
	return responders[i]
}

// Has reports whether the real API has such a refusal. Refuse writes one
// either way, but the API's clients cannot be expected to know it.
func (r *Responder) Has(kind Kind) bool { return kind != OutOfQuota || !r.noQuota }

// IsGeneric reports whether the responder stands in for an API that we do not know.
func (r *Responder) IsGeneric() bool { return r == &genericResponder }

// DocumentedWait is the wait that RateLimited stands for without a hint, or 0.
func (r *Responder) DocumentedWait() time.Duration { return r.documentedWait }

// Refuse writes the refusal as the API would.
func (r *Responder) Refuse(request *timeline.Request, refusal Refusal) Reply {
	if refusal.Kind == BatchItemThrottled {
		refusal.Kind = RateLimited
		if isJSONBatch(request) {
			return dated(batchReply(request, &refusal), refusal.Now)
		}
	}
	reply := plainRefusal(refusal)
	if refusal.Kind == WindowSpent && r.window != nil {
		refusal.Remaining = 0
		r.window(refusal, reply.Header)
	}
	if r.Has(refusal.Kind) {
		r.refuse(request, refusal, &reply)
	} else {
		genericResponder.refuse(request, refusal, &reply)
	}
	return dated(reply, refusal.Now)
}

// Succeed writes the least response that the API's clients take for a success.
func (r *Responder) Succeed(request *timeline.Request) Reply {
	switch {
	case isJSONBatch(request):
		return batchReply(request, nil)
	case provider.NewSet().Effect(request) == provider.SignsIn:
		return tokenReply(request)
	case provider.IsGraphQL(request.Path()):
		return jsonReply(http.StatusOK, `{"data":{}}`)
	}
	return r.succeed(request)
}

// WindowHeaders returns the fields that tell a client how much of a window
// remains, to be added to a success. Some APIs have none.
func (r *Responder) WindowHeaders(refusal Refusal) http.Header {
	header := http.Header{}
	if r.window != nil {
		r.window(refusal, header)
	}
	return header
}

func plainRefusal(refusal Refusal) Reply {
	status := map[Kind]int{
		Unavailable: http.StatusServiceUnavailable,
		TooLarge:    http.StatusRequestEntityTooLarge,
		BadGateway:  http.StatusBadGateway,
	}[refusal.Kind]
	reply := jsonReply(cmp.Or(status, http.StatusTooManyRequests), "")
	if refusal.hinted() {
		reply.Header.Set("Retry-After", refusal.retryAfter())
	}
	return reply
}

func dated(reply Reply, now time.Time) Reply {
	if !now.IsZero() {
		reply.Header.Set("Date", now.UTC().Format(http.TimeFormat))
	}
	return reply
}
