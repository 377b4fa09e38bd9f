package mockapi

import (
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"retrylint/provider"
	"retrylint/timeline"
	"retrylint/timeline/timelinetest"
)

var dialects = provider.NewSet()

func requestOf(text string) *timeline.Request { return timelinetest.Request(dialects, text) }

const otlpCall = "POST a.test/opentelemetry.proto.collector.trace.v1.TraceService/Export|Content-Type: application/grpc"

const batchRequest = `POST graph.microsoft.com/v1.0/$batch||{"requests":[{"id":"A","method":"GET","url":"/me"},
	{"id":"2","method":"POST","url":"/me/events"},{"id":"3","method":"GET","url":"/me","dependsOn":["a"]},
	{"id":"4","method":"GET","url":"/users"}]}`

// chosenBy maps requests to the responder that each must choose.
var chosenBy = map[string]string{
	"GET a.test/items":                                                       "generic",
	"POST a.test/oauth/token":                                                "generic",
	"GET api.github.com/user":                                                "github",
	"POST api.github.com/graphql":                                            "github",
	"POST api.github.com/app/installations/1/access_tokens":                  "github",
	"GET localhost/repos/a/b/issues|Accept: application/vnd.github+json":     "github",
	`POST localhost/v1/chat/completions||{"model":"a\"%s"}`:                  "openai",
	`POST localhost/v1/chat/completions||{"model":"m","stream":true}`:        "openai",
	`POST api.openai.com/v1/responses||{"model":"100%"}`:                     "openai",
	`POST api.openai.com/v1/responses||{"model":"m","stream":true}`:          "openai",
	`POST api.openai.com/v1/embeddings||{"model":"m","input":["a","b"]}`:     "openai",
	`POST localhost/v1/messages|anthropic-version: 1||{"model":"m"}`:         "anthropic",
	`POST api.anthropic.com/v1/messages||{"model":"m","stream":true}`:        "anthropic",
	"GET graph.microsoft.com/v1.0/me":                                        "graph",
	batchRequest:                                                             "graph",
	"POST localhost/v1beta/models/g:streamGenerateContent?alt=sse":           "google",
	"GET storage.googleapis.com/storage/v1/b":                                "google",
	"POST localhost/|X-Amz-Target: DynamoDB_1.GetItem":                       "aws",
	"POST sts.amazonaws.com/||Action=GetCallerIdentity":                      "aws",
	"PUT b.s3.amazonaws.com/k":                                               "aws",
	"GET route53.amazonaws.com/2013-04-01/hostedzone":                        "aws",
	"POST ec2.us-east-1.amazonaws.com/||Action=DescribeRegions":              "aws",
	"POST lambda.us-east-1.amazonaws.com/2015-03-31/functions/f/invocations": "aws",
	"PUT a.blob.core.windows.net/c/b":                                        "azure-storage",
	"POST slack.com/api/chat.postMessage":                                    "slack",
	"POST a.test/v1/traces|Content-Type: application/x-protobuf":             "otlp",
	`POST a.test/v1/logs||{"resourceLogs":[]}`:                               "otlp",
	"GET api.notion.com/v1/users/me":                                         "notion",
	"POST discord.com/api/v10/channels/1/messages":                           "discord",
	"POST a.test/bot1:k/sendMessage":                                         "telegram",
	otlpCall:                                                                 "otlp",
	"POST api.stripe.com/v1/charges":                                         "stripe",
	"POST a.test/p.S/M|Content-Type: application/grpc":                       "grpc",
	"POST a.test/p.S/M|Content-Type: application/grpc-web-text":              "grpc",
}

func readBack(t *testing.T, request *timeline.Request, reply Reply) provider.Reading {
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
	return dialects.Read(timelinetest.Answered(dialects, request, response, reply.Body))
}

func TestResponderIsChosenByRequest(t *testing.T) {
	for text, want := range chosenBy {
		if got := For("", requestOf(text)).name; got != want {
			t.Errorf("%s: %s, want %s", text, got, want)
		}
	}
}

// eachResponder tries the responder that each request chooses, and every responder
// by name on an unknown API.
func eachResponder(t *testing.T, try func(*testing.T, *Responder, *timeline.Request)) {
	for text := range chosenBy {
		request := requestOf(text)
		t.Run(text, func(t *testing.T) { try(t, For("", request), request) })
	}
	for _, name := range Names() {
		request := requestOf("POST localhost/things")
		t.Run(name, func(t *testing.T) { try(t, For(name, request), request) })
	}
}

func TestRefusalsReadBack(t *testing.T) {
	const wait = 5500 * time.Millisecond
	refusals := []struct {
		Refusal
		want   provider.Kind
		hinted bool
	}{
		{Refusal{Kind: RateLimited, Wait: wait}, provider.Throttled, true},
		{Refusal{Kind: RateLimited, Wait: wait, AsDate: true}, provider.Throttled, true},
		{Refusal{Kind: RateLimited}, provider.Throttled, false},
		{Refusal{Kind: WindowSpent, Wait: wait, Limit: 10}, provider.Throttled, true},
		{Refusal{Kind: Unavailable, Wait: wait}, provider.Throttled, true},
		{Refusal{Kind: Unavailable}, provider.Throttled, false},
		{Refusal{Kind: OutOfQuota, Wait: wait}, provider.QuotaSpent, false},
		{Refusal{Kind: TooLarge, Wait: wait}, provider.Throttled, true},
		{Refusal{Kind: TooLarge}, provider.Rejected, false},
		{Refusal{Kind: BadGateway, Wait: wait}, provider.ServerError, false},
		{Refusal{Kind: Unauthorized, Wait: wait}, provider.Rejected, false},
		{Refusal{Kind: BatchItemThrottled, Wait: wait}, provider.Throttled, true},
	}
	eachResponder(t, func(t *testing.T, responder *Responder, request *timeline.Request) {
		for _, c := range refusals {
			c.Now = timelinetest.Now
			if !responder.Has(request, c.Refusal) {
				continue
			}
			reading := readBack(t, request, responder.Refuse(request, c.Refusal))
			got := reading.Signal
			if c.Kind == BatchItemThrottled && len(reading.Items) > 0 {
				got = reading.Items[0].Signal
			}
			want := wait
			if documented := responder.DocumentedWait(); c.Kind == RateLimited && !c.hinted && documented > 0 {
				c.hinted, want = true, documented
			}
			if got.Kind != c.want || (got.Hint.Source != provider.NoHint) != c.hinted || got.Unconfirmed || got.BadRetryAfter != "" ||
				c.hinted && (got.Hint.Stated < want || got.Hint.Stated > want+time.Second) {
				t.Errorf("%+v reads as %+v", c.Refusal, got)
			}
		}
	})
}

func TestSuccessesReadBack(t *testing.T) {
	eachResponder(t, func(t *testing.T, responder *Responder, request *timeline.Request) {
		for _, remaining := range []int{1, 0} {
			reply, shaped := responder.Succeed(request, timelinetest.Now, 0)
			if !shaped {
				t.Fatal("not shaped")
			}
			window := responder.WindowHeaders(Refusal{Wait: 9 * time.Second, Limit: 5, Remaining: remaining, Now: timelinetest.Now})
			maps.Copy(reply.Header, window)
			got := readBack(t, request, reply)
			spent := remaining == 0 && len(window) > 0 && len(got.Items) == 0
			if got.Signal.Kind != provider.Success || (got.Signal.Hint.Source != provider.NoHint) != spent {
				t.Errorf("with %d remaining: %+v", remaining, got.Signal)
			}
		}
	})
}

func TestThrottledItemFailsItsDependants(t *testing.T) {
	request := requestOf(batchRequest)
	reply := For("", request).Refuse(request, Refusal{Kind: BatchItemThrottled, Wait: time.Second})
	for i, item := range readBack(t, request, reply).Items {
		if want := []int{429, 200, 424, 200}[i]; item.Status != want {
			t.Errorf("item %d: status %d, want %d", i, item.Status, want)
		}
	}
}

func FuzzSucceed(f *testing.F) {
	for text := range chosenBy {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		request := requestOf(text)
		if reply, shaped := For("", request).Succeed(request, timelinetest.Now, 0); shaped {
			readBack(t, request, reply)
		}
	})
}
