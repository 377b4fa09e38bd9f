// Package mockapi writes the replies with which the proxy stands in for an
// API: its refusals, and the least success that its clients accept.
package mockapi

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"retrylint/provider"
	"retrylint/timeline"
)

// A Responder writes responses in one dialect.
type Responder struct {
	name     string
	services []provider.Service
	// lacks says which refusals the real API never sends. It may be nil.
	lacks func(*timeline.Request, Refusal) bool
	// refuse starts from the reply of plain HTTP, with its status and hint.
	refuse  func(*timeline.Request, Refusal, *Reply)
	succeed func(call) Reply
	// wantsFile recognises the requests whose answer only the API can know.
	// It may be nil.
	wantsFile func(*timeline.Request) bool
	// window adds the fields that count down a limit. It may be nil.
	window func(Refusal, http.Header)
	// documentedWait is what the API tells clients to wait when it gives no hint.
	documentedWait time.Duration
}

// A call is a request that is to succeed.
type call struct {
	*timeline.Request
	now       time.Time
	tokenLife time.Duration
}

var responders = []*Responder{
	&anthropicResponder, &awsResponder, &azureStorageResponder, &discordResponder, &genericResponder, &gitHubResponder, &googleResponder,
	&graphResponder, &grpcResponder, &notionResponder, &openAIResponder, &otlpResponder, &slackResponder, &stripeResponder, &telegramResponder,
}

// Names returns the names that For knows, in order.
func Names() []string {
	names := make([]string, len(responders))
	for i, r := range responders {
		names[i] = r.name
	}
	return names
}

// For returns the named responder. For a name that is not in Names, such as
// "", the request's host or shape chooses.
func For(name string, request *timeline.Request) *Responder {
	i := slices.IndexFunc(responders, func(r *Responder) bool { return r.name == name })
	if i < 0 {
		service := provider.ServiceOf(request)
		i = slices.IndexFunc(responders, func(r *Responder) bool { return slices.Contains(r.services, service) })
	}
	return responders[i]
}

// Name is the responder's entry in Names.
func (r *Responder) Name() string { return r.name }

// Has reports whether the real API answers such a request with this refusal,
// down to whether it has a hint and in which form. Its clients cannot be
// expected to cope with any other.
func (r *Responder) Has(request *timeline.Request, refusal Refusal) bool {
	return r.lacks == nil || !r.lacks(request, refusal)
}

// IsGeneric reports whether the responder stands in for an API that we do not know.
func (r *Responder) IsGeneric() bool { return r == &genericResponder }

// DocumentedWait is the wait that RateLimited stands for without a hint, or 0.
func (r *Responder) DocumentedWait() time.Duration { return r.documentedWait }

// Refuse writes the refusal as the API would, or in plain HTTP if it has none such.
func (r *Responder) Refuse(request *timeline.Request, refusal Refusal) Reply {
	if refusal.Kind == BatchItemThrottled {
		refusal.Kind = RateLimited
		if isJSONBatch(request) {
			return dated(throttleFirstItem(request, refusal), refusal.Now)
		}
	}
	if !r.Has(request, refusal) {
		r = &genericResponder
	}
	reply := refusal.plain()
	if refusal.Kind == WindowSpent && r.window != nil {
		refusal.Remaining = 0
		r.window(refusal, reply.Header)
	}
	r.refuse(request, refusal, &reply)
	return dated(reply, refusal.Now)
}

// Succeed writes the least response that the API's clients take for a success.
// It reports false where none can be shaped, as for a file, which a client
// would store and use. A token in it expires after tokenLife, or after five
// minutes if that is 0.
func (r *Responder) Succeed(request *timeline.Request, now time.Time, tokenLife time.Duration) (reply Reply, shaped bool) {
	c := call{request, now, cmp.Or(tokenLife, DefaultTokenLife)}
	switch {
	case provider.ChannelOf(request) == provider.Stream:
		return Reply{}, false
	case isJSONBatch(request):
		reply = BatchReply(request, func(gjson.Result) Reply { return jsonReply(http.StatusOK, graphSuccess) })
	case wantsOAuthToken(request):
		reply = tokenReply(c)
	case provider.IsGraphQL(request.Path()):
		reply = graphQLReply(request)
	case provider.IsBatch(request), r.wantsFile != nil && r.wantsFile(request):
		return Reply{}, false
	default:
		reply = r.succeed(c)
	}
	reply.Header.Set("Cache-Control", "no-store")
	return reply, true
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

func dated(reply Reply, now time.Time) Reply {
	if !now.IsZero() {
		reply.Header.Set("Date", now.UTC().Format(http.TimeFormat))
	}
	return reply
}
