package provider

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"retrylint/timeline"
)

// A Fault is a refusal to be written.
type Fault struct {
	Kind FaultKind
	// Wait is the hint, or the time until the window resets. 0 gives no hint.
	Wait time.Duration
	// AsDate writes Retry-After as an HTTP-date.
	AsDate bool
	// Limit and Remaining describe the window.
	Limit, Remaining int
	// Now is the server's clock, for Date and for hints given as a time.
	Now time.Time
}

// A FaultKind is a class of refusal.
type FaultKind uint8

const (
	// RateLimited is a 429, or the API's own form of one.
	RateLimited FaultKind = iota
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

// A Speaker writes responses in one dialect. The zero value is not usable.
type Speaker struct{ voice *voice }

// A voice is the writing half of a dialect.
type voice struct {
	name string
	// hears recognises the API's requests.
	hears func(*timeline.Request) bool
	// refuse starts from the reply of plain HTTP, with its status and hint.
	refuse  func(*timeline.Request, Fault, *Reply)
	succeed func(*timeline.Request) Reply
	// window adds the fields that count down a limit. It may be nil.
	window func(Fault, http.Header)
	// noQuota says that the API has no permanent refusal of its own.
	noQuota bool
	// documentedWait is what the API tells clients to wait when it gives no hint.
	documentedWait time.Duration
}

// voices are tried in order; the last hears everything.
var voices = []*voice{&grpcVoice, &gitHubVoice, &anthropicVoice, &googleVoice, &awsVoice, &openAIVoice, &graphVoice, &stripeVoice, &genericVoice}

// SpeakerNames returns the names that Set.Speaker knows, sorted.
func SpeakerNames() []string {
	names := make([]string, len(voices))
	for i, v := range voices {
		names[i] = v.name
	}
	slices.Sort(names)
	return names
}

// Speaker returns the named speaker. For a name that is not in SpeakerNames,
// such as "", the request's host or shape chooses.
func (s *Set) Speaker(name string, request *timeline.Request) Speaker {
	i := slices.IndexFunc(voices, func(v *voice) bool { return v.name == name })
	if i < 0 {
		i = slices.IndexFunc(voices, func(v *voice) bool { return v.hears(request) })
	}
	return Speaker{voices[i]}
}

// Speaks reports whether the real API has such a fault. Refuse writes one
// either way, but the API's clients cannot be expected to know it.
func (s Speaker) Speaks(kind FaultKind) bool { return kind != OutOfQuota || !s.voice.noQuota }

// IsGeneric reports whether the speaker stands in for an API that we do not know.
func (s Speaker) IsGeneric() bool { return s.voice == &genericVoice }

// DocumentedWait is the wait that RateLimited stands for without a hint, or 0.
func (s Speaker) DocumentedWait() time.Duration { return s.voice.documentedWait }

// Refuse writes the fault as the API would.
func (s Speaker) Refuse(request *timeline.Request, fault Fault) Reply {
	if fault.Kind == BatchItemThrottled {
		fault.Kind = RateLimited
		if isJSONBatch(request) {
			return dated(batchReply(request, &fault), fault.Now)
		}
	}
	reply := plainRefusal(fault)
	if fault.Kind == WindowSpent && s.voice.window != nil {
		fault.Remaining = 0
		s.voice.window(fault, reply.Header)
	}
	if s.Speaks(fault.Kind) {
		s.voice.refuse(request, fault, &reply)
	} else {
		genericVoice.refuse(request, fault, &reply)
	}
	return dated(reply, fault.Now)
}

// Succeed writes the least response that the API's clients take for a success.
func (s Speaker) Succeed(request *timeline.Request) Reply {
	switch {
	case isJSONBatch(request):
		return batchReply(request, nil)
	case describe(request, nil).Effect == SignsIn:
		return tokenReply(request)
	case isGraphQL(request.Path()):
		return jsonReply(http.StatusOK, `{"data":{}}`)
	}
	return s.voice.succeed(request)
}

// WindowHeaders returns the fields that tell a client how much of a window
// remains, to be added to a success. Some APIs have none.
func (s Speaker) WindowHeaders(fault Fault) http.Header {
	header := http.Header{}
	if s.voice.window != nil {
		s.voice.window(fault, header)
	}
	return header
}

func plainRefusal(fault Fault) Reply {
	status := map[FaultKind]int{
		Unavailable: http.StatusServiceUnavailable,
		TooLarge:    http.StatusRequestEntityTooLarge,
		BadGateway:  http.StatusBadGateway,
	}[fault.Kind]
	reply := jsonReply(cmp.Or(status, http.StatusTooManyRequests), "")
	if fault.hinted() {
		reply.Header.Set("Retry-After", fault.retryAfter())
	}
	return reply
}

func dated(reply Reply, now time.Time) Reply {
	if !now.IsZero() {
		reply.Header.Set("Date", now.UTC().Format(http.TimeFormat))
	}
	return reply
}
