package provider

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"retrylint/timeline"
)

// spokenTo maps requests to the speaker that each must choose.
var spokenTo = map[string]string{
	"GET a.test/items":                                                   "generic",
	"POST a.test/oauth/token":                                            "generic",
	"GET api.github.com/user":                                            "github",
	"POST api.github.com/graphql":                                        "github",
	"POST api.github.com/app/installations/1/access_tokens":              "github",
	"GET localhost/repos/a/b/issues|Accept: application/vnd.github+json": "github",
	`POST localhost/v1/chat/completions||{"model":"a\"%s"}`:              "openai",
	`POST localhost/v1/chat/completions||{"model":"m","stream":true}`:    "openai",
	`POST api.openai.com/v1/responses||{"model":"100%"}`:                 "openai",
	`POST api.openai.com/v1/responses||{"model":"m","stream":true}`:      "openai",
	`POST api.openai.com/v1/embeddings||{"model":"m","input":["a","b"]}`: "openai",
	`POST localhost/v1/messages|anthropic-version: 1||{"model":"m"}`:     "anthropic",
	`POST api.anthropic.com/v1/messages||{"model":"m","stream":true}`:    "anthropic",
	"GET graph.microsoft.com/v1.0/me":                                    "graph",
	batchRequest:                                                         "graph",
	"POST localhost/v1beta/models/g:streamGenerateContent?alt=sse":       "google",
	"GET storage.googleapis.com/storage/v1/b":                            "google",
	"POST localhost/|X-Amz-Target: DynamoDB_1.GetItem":                   "aws",
	"POST sts.amazonaws.com/||Action=GetCallerIdentity":                  "aws",
	"GET b.s3.amazonaws.com/k":                                           "aws",
	"POST api.stripe.com/v1/charges":                                     "stripe",
	grpcCall:                                                             "grpc",
	"POST a.test/p.S/M|Content-Type: application/grpc-web-text":          "grpc",
}

func readBack(t *testing.T, request *timeline.Request, reply Reply) Reading {
	t.Helper()
	if reply.Header.Get("Content-Type") == "application/json" && !json.Valid(reply.Body) {
		t.Errorf("not JSON: %s", reply.Body)
	}
	for line := range strings.Lines(string(reply.Body)) {
		if data, ok := strings.CutPrefix(line, "data: {"); ok && !json.Valid([]byte("{"+data)) {
			t.Errorf("not JSON: %s", line)
		}
	}
	var head, trailer timeline.HeaderBuilder
	for name, values := range reply.Header {
		if name, isTrailer := strings.CutPrefix(name, http.TrailerPrefix); isTrailer {
			trailer.AddString(name, values[0])
		} else {
			head.AddString(name, values[0])
		}
	}
	response := timeline.Response{Status: reply.Status, Header: head.Build(), Trailer: trailer.Build()}
	return NewSet().Read(answered(NewSet(), request, response, reply.Body))
}

func TestSpeakerIsChosenByRequest(t *testing.T) {
	for text, want := range spokenTo {
		if got := NewSet().Speaker("", requestOf(text)).voice.name; got != want {
			t.Errorf("%s: %s, want %s", text, got, want)
		}
	}
}

// eachSpeaker tries the speaker that each request chooses, and every speaker
// by name on an unknown API.
func eachSpeaker(t *testing.T, try func(*testing.T, Speaker, *timeline.Request)) {
	for text := range spokenTo {
		request := requestOf(text)
		t.Run(text, func(t *testing.T) { try(t, NewSet().Speaker("", request), request) })
	}
	for _, name := range SpeakerNames() {
		request := requestOf("POST localhost/things")
		t.Run(name, func(t *testing.T) { try(t, NewSet().Speaker(name, request), request) })
	}
}

func TestRefusalsReadBack(t *testing.T) {
	const wait = 5500 * milli
	faults := []struct {
		Fault
		want   Kind
		hinted bool
	}{
		{Fault{Kind: RateLimited, Wait: wait}, Throttled, true},
		{Fault{Kind: RateLimited, Wait: wait, AsDate: true}, Throttled, true},
		{Fault{Kind: RateLimited}, Throttled, false},
		{Fault{Kind: WindowSpent, Wait: wait, Limit: 10}, Throttled, true},
		{Fault{Kind: Unavailable, Wait: wait}, Throttled, true},
		{Fault{Kind: Unavailable}, Throttled, false},
		{Fault{Kind: OutOfQuota, Wait: wait}, QuotaSpent, false},
		{Fault{Kind: TooLarge, Wait: wait}, Throttled, true},
		{Fault{Kind: TooLarge}, Rejected, false},
		{Fault{Kind: BadGateway, Wait: wait}, ServerError, false},
		{Fault{Kind: BatchItemThrottled, Wait: wait}, Throttled, true},
	}
	eachSpeaker(t, func(t *testing.T, speaker Speaker, request *timeline.Request) {
		for _, c := range faults {
			c.Now = now
			reading := readBack(t, request, speaker.Refuse(request, c.Fault))
			got := reading.Signal
			if c.Kind == BatchItemThrottled && len(reading.Items) > 0 {
				got = reading.Items[0].Signal
			}
			want := wait
			if documented := speaker.DocumentedWait(); c.Kind == RateLimited && !c.hinted && documented > 0 {
				c.hinted, want = true, documented
			}
			if got.Kind != c.want || (got.Hint.Source != NoHint) != c.hinted || got.Unconfirmed || got.BadRetryAfter != "" ||
				c.hinted && (got.Hint.Stated < want || got.Hint.Stated > want+second) {
				t.Errorf("%+v reads as %+v", c.Fault, got)
			}
		}
	})
}

func TestSuccessesReadBack(t *testing.T) {
	eachSpeaker(t, func(t *testing.T, speaker Speaker, request *timeline.Request) {
		for _, remaining := range []int{1, 0} {
			reply := speaker.Succeed(request)
			window := speaker.WindowHeaders(Fault{Wait: 9 * second, Limit: 5, Remaining: remaining, Now: now})
			for name, values := range window {
				reply.Header[name] = values
			}
			got := readBack(t, request, reply)
			spent := remaining == 0 && len(window) > 0 && len(got.Items) == 0
			if got.Signal.Kind != Success || (got.Signal.Hint.Source != NoHint) != spent {
				t.Errorf("with %d remaining: %+v", remaining, got.Signal)
			}
		}
	})
}

func TestThrottledItemFailsItsDependants(t *testing.T) {
	request := requestOf(batchRequest)
	reply := NewSet().Speaker("", request).Refuse(request, Fault{Kind: BatchItemThrottled, Wait: second})
	for i, item := range readBack(t, request, reply).Items {
		if want := []int{429, 200, 424, 200}[i]; item.Status != want {
			t.Errorf("item %d: status %d, want %d", i, item.Status, want)
		}
	}
}
