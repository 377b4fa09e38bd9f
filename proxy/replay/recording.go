// Package replay keeps the answers that a program got, and gives them again.
package replay

import (
	"net/http"
	"strings"
	"sync"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

const (
	// MaxBody is the largest response that a Recording keeps.
	MaxBody = 64 << 20
	// maxTotal bounds the memory of all its bodies.
	maxTotal = 1 << 30
)

// An Answer is a request and the response that it got.
type Answer struct {
	// Request has as much of its body as was read before deciding on it, and
	// Whole all that was sent.
	Request timeline.Request
	Whole   timeline.Body
	Sent    timeline.Instant
	// Reply has its body as it travelled.
	mockapi.Reply
	// Open says that it is a stream which the server had not ended.
	Open bool

	key, wholeKey attempt.Key
}

// A Recording holds answers in memory. It is safe for concurrent use.
type Recording struct {
	dialects *provider.Set
	identity attempt.Options
	// saved says that it came from a file. It is then the only source of answers,
	// so a request gets the nearest one at its path.
	saved bool

	mu      sync.Mutex
	answers []*Answer
	byPath  map[place][]*Answer
	size    int
	omitted int
}

type place struct {
	method   string
	resource uint64
}

// New returns an empty recording.
func New(dialects *provider.Set, identity attempt.Options) *Recording {
	return &Recording{dialects: dialects, identity: identity, byPath: map[place][]*Answer{}}
}

// Add keeps an answer. It leaves out throttles and server errors, which are a
// plan's to give.
func (r *Recording) Add(answer *Answer) {
	exchange := answer.exchange(r.dialects)
	if kind := r.dialects.Read(exchange).Signal.Kind; kind.IsThrottle() || kind == provider.ServerError {
		return
	}
	answer.key = r.identity.KeyOf(&answer.Request, answer.Sent)
	answer.wholeKey = r.keyWith(answer.Request, answer.Whole, answer.Sent)
	answer.Whole = timeline.Body{}

	r.mu.Lock()
	defer r.mu.Unlock()
	size := len(answer.Body) + len(answer.Request.Body.Data)
	if len(answer.Body) > MaxBody || r.size+size > maxTotal {
		r.omitted++
		return
	}
	at := place{answer.Request.Method, answer.key.Resource}
	r.answers, r.byPath[at], r.size = append(r.answers, answer), append(r.byPath[at], answer), r.size+size
}

// Len counts the answers.
func (r *Recording) Len() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.answers)
}

// Omitted counts the answers that were too large to keep.
func (r *Recording) Omitted() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.omitted
}

func (r *Recording) at(method string, key attempt.Key) []*Answer {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byPath[place{method, key.Resource}]
}

func (r *Recording) keyWith(request timeline.Request, body timeline.Body, sent timeline.Instant) attempt.Key {
	request.Body = body
	return r.identity.KeyOf(&request, sent)
}

// exchange decodes as much of the response's body as the policy asks for.
func (a *Answer) exchange(policy timeline.BodyPolicy) *timeline.Exchange {
	var header, trailer timeline.HeaderBuilder
	for name, values := range a.Header {
		for _, value := range values {
			if field, isTrailer := cutTrailer(name); isTrailer {
				trailer.AddString(field, value)
			} else {
				header.AddString(name, value)
			}
		}
	}
	e := &timeline.Exchange{
		Request: a.Request, Sent: a.Sent, Received: a.Sent.Add(time.Millisecond),
		Response: timeline.Response{Status: a.Status, Header: header.Build(), Trailer: trailer.Build()},
	}
	var body timeline.BodyRecorder
	body.Start(policy.ResponseBody(&e.Request, &e.Response), a.Header.Get("Content-Encoding"))
	_, _ = body.Write(a.Body)
	e.Response.Body = body.Finish()
	return e
}

func cutTrailer(name string) (string, bool) { return strings.CutPrefix(name, http.TrailerPrefix) }
