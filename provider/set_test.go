package provider

import (
	"strings"
	"testing"

	"retrylint/timeline"
)

func TestEffectAndBucket(t *testing.T) {
	for _, c := range []struct {
		request, response string
		effect            Effect
		bucket            string
	}{
		{"GET a.test/x", "200", Reads, ""},
		{"DELETE a.test/x", "200", Repeatable, ""},
		{"PATCH a.test/search", "200", Writes, ""},
		{`POST a.test/v1/messages||{"text":"hello"}`, "200", Writes, ""},
		{"POST a.test/v1/tokens", "200", Writes, ""},
		{"POST a.test/oauth2/v2.0/token", "200", SignsIn, ""},
		{"POST a.test/auth|Content-Type: application/x-www-form-urlencoded||a=b&grant_type=x", "200", SignsIn, ""},
		{"POST a.test/logs/_search", "200", Reads, ""},
		{"POST slack.com/api/users.list", "200", Reads, ""},
		{"POST a.test/shopping/list", "200", Writes, ""},
		{"POST a.test/p.S/M|Content-Type: application/grpc", "200", Opaque, ""},
		{`POST a.test/||{"jsonrpc":"2.0"}`, "200", Opaque, ""},
		{`POST a.test/graphql||{"query":"{ mutation { id } }"}`, "200", Reads, ""},
		{`POST a.test/graphql||{"query":"# mutation\nquery Q($a: String = \"} mutation\") { a }"}`, "200", Reads, ""},
		{`POST a.test/graphql||{"query":"fragment F on T { a }\nmutation M { b }"}`, "200", Writes, ""},
		{`POST a.test/graphql||{"query":"query Q { a } mutation M { b }"}`, "200", Opaque, ""},
		{`POST a.test/graphql||[{"query":"{a}"},{"query":"mutation{b}"}]`, "200", Writes, ""},
		{`POST a.test/graphql||{"id":"persisted"}`, "200", Opaque, ""},
		{`POST a.test/v1/chat/completions||{"messages":[{"model":"no"}],"model":"gpt"}`, "200", Repeatable, "gpt"},
		{`POST a.test/v1/messages||{"model":"claude"}`, "0", Repeatable, "claude"},
		{"POST a.test/v1/messages|anthropic-version: 1", "200", Repeatable, ""},
		{"POST a.test/openai/deployments/d/embeddings", "200", Repeatable, "d"},
		{"POST a.test/v1beta/models/gemini:streamGenerateContent?alt=sse", "200", Repeatable, "gemini"},
		{"POST a.test/models/7/messages", "200", Writes, ""},
		{`POST a.test/|X-Amz-Target: DynamoDB_1.PutItem||{"TableName":"t"}`, "200", Repeatable, "DynamoDB_1.PutItem t"},
		{"POST sns.eu-west-1.amazonaws.com/||Action=Publish&a=b", "200", Repeatable, "Publish"},
		{"POST x.execute-api.eu-west-1.amazonaws.com/orders", "200", Writes, ""},
		{"GET localhost/search/issues", "200|X-RateLimit-Resource: search", Reads, "search"},
		{"GET localhost/search/code|Accept: application/vnd.github+json", "0", Reads, "code_search"},
		{"GET api.github.com/user", "200", Reads, "core"},
		{"GET api.github.com/rate_limit", "200|X-RateLimit-Resource: core", Reads, ""},
		{"GET a.test/search/issues", "0", Reads, ""},
		{"GET graph.microsoft.com/v1.0/users/ann/messages/1", "200", Reads, "mailbox ann"},
		{"PATCH graph.microsoft.com/beta/users/ann", "204", Writes, "directory writes"},
		{"GET graph.microsoft.com/v1.0/sites/s/lists", "200", Reads, "files"},
	} {
		exchange := exchangeOf(NewSet(), c.request, c.response)
		got := NewSet().Read(exchange)
		if got.Effect != c.effect || got.Bucket != c.bucket || NewSet().Effect(&exchange.Request) != c.effect {
			t.Errorf("%s: effect %d, bucket %q; want %d, %q", c.request, got.Effect, got.Bucket, c.effect, c.bucket)
		}
	}
}

func TestLostBodyIsNoRejectionWhereItCouldBeAThrottle(t *testing.T) {
	for request, want := range map[string]Kind{
		"GET api.github.com/user": NotYet, "GET www.googleapis.com/x": NotYet, "POST sqs.us-east-1.amazonaws.com/": NotYet,
		"GET a.test/": Rejected,
	} {
		exchange := exchangeOf(NewSet(), request, "403")
		exchange.Response.Body.Missing = true
		if got := NewSet().Read(exchange).Signal.Kind; got != want {
			t.Errorf("%s: kind %d, want %d", request, got, want)
		}
	}
}

func TestErrorAtTheEndOfALongStream(t *testing.T) {
	stream := strings.Repeat("data: {\"delta\":\"word\"}\n\n", 10000) + `data: {"type":"error","error":{"type":"overloaded_error"}}`
	exchange := exchangeOf(NewSet(), "POST a.test/v1/messages", "200|Content-Type: text/event-stream||"+stream)
	if got := NewSet().Read(exchange).Signal; got.Kind != Throttled {
		t.Errorf("got %+v", got)
	}
}

func TestHealthyBodiesAreNotKept(t *testing.T) {
	for _, c := range [][2]string{
		{"GET a.test/x", "200"}, {"POST a.test/x", "201"}, {"GET a.test/x", "302"},
		{"POST a.test/v1/chat/completions", "200|Content-Type: application/json"},
	} {
		exchange := exchangeOf(NewSet(), c[0], c[1])
		if plan := NewSet().ResponseBody(&exchange.Request, &exchange.Response); plan != (timeline.BodyPlan{}) {
			t.Errorf("%q: plan %+v", c, plan)
		}
	}
}

const commonFields = "200|" + dateNow + "|Server: nginx|Content-Length: 512|Connection: keep-alive|Cache-Control: no-store|X-Request-Id: 0a1b|Vary: Accept"

var healthy = map[string][2]string{
	"get":     {"GET a.test/v1/items/7?page=2", commonFields + "|Content-Type: application/json"},
	"post":    {`POST a.test/v1/orders|Content-Type: application/json|User-Agent: x|Authorization: y||{"n":1}`, commonFields},
	"github":  {"GET api.github.com/user", commonFields + "|X-RateLimit-Remaining: 9|X-RateLimit-Resource: core"},
	"graph":   {"GET graph.microsoft.com/v1.0/me/messages", commonFields},
	"model":   {`POST a.test/v1/chat/completions||{"messages":[{"role":"user","content":"hi"}],"model":"gpt"}`, commonFields},
	"graphql": {`POST a.test/graphql||{"query":"query Q {\n  viewer { login }\n}"}`, commonFields + `||{"data":{}}`},
	"grpc":    {"POST a.test/p.S/M|Content-Type: application/grpc", "200|Content-Type: application/grpc|grpc-status: 0"},
}

func TestHealthyExchangesDoNotAllocate(t *testing.T) {
	set := NewSet()
	for name, texts := range healthy {
		exchange := exchangeOf(set, texts[0], texts[1])
		// A GraphQL document with escapes is copied once.
		if n := testing.AllocsPerRun(100, func() { set.Read(exchange) }); n > 1 || n > 0 && name != "graphql" {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	set := NewSet()
	run := func(name, request, response string) {
		exchange := exchangeOf(set, request, response)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				set.Read(exchange)
			}
		})
	}
	for name, texts := range healthy {
		run(name, texts[0], texts[1])
	}
	run("throttle", healthy["get"][0], "429"+commonFields[3:]+`|Retry-After: 2||{"error":"too_many_requests"}`)
	run("not-found", healthy["get"][0], "404"+commonFields[3:]+`||{"error":{"code":"not_found","message":"No such item."}}`)
}

func FuzzRead(f *testing.F) {
	for _, texts := range healthy {
		f.Add(texts[0], texts[1])
	}
	f.Add(batchRequest, batchResponse)
	f.Add(bulkOf+"{\"index\":{}}\n{}\n", bulkReply("429"))
	f.Add("GET a/", "429||try again in about 1m30s")
	f.Add("GET a/", "429|"+dateNow+`|Retry-After: 1, 2|RateLimit: "a";r=0;t=1|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 1798891230`)
	f.Add(grpcCall, "200|Content-Type: application/grpc|grpc-status: 8|grpc-status-details-bin: "+retryInfoDetails)
	f.Add(grpcCall, "200|Content-Type: application/grpc-web-text||gAAAAA9ncnBjLXN0YXR1czo4DQo=")
	f.Add("POST a/v1/messages", "200|Content-Type: text/event-stream||data: {\"error\":{\"code\":429,\"message\":\"retry in 1s\"}}\n")
	f.Fuzz(func(t *testing.T, request, response string) {
		set := NewSet()
		exchange := exchangeOf(set, request, response)
		reading := set.Read(exchange)
		signals := []Signal{reading.Signal}
		for _, item := range reading.Items {
			signals = append(signals, item.Signal)
		}
		for _, signal := range signals {
			if hint := signal.Hint; hint.Wait < 0 || hint.Wait > hint.Stated || hint.Stated > longestWait || (hint.Source == NoHint) != (hint.Text == "") {
				t.Errorf("hint %+v", hint)
			}
		}
	})
}

func TestMissingBodyIsDeclaredWhereItDecides(t *testing.T) {
	for _, c := range []struct {
		request, response string
		want              bool
	}{
		{"POST dynamodb.us-east-1.amazonaws.com/", "400", true},
		{"POST api.openai.com/v1/responses", "429", true},
		{"POST api.github.com/graphql", "200", true},
		{batchRequest, "200", true},
		{"GET api.github.com/user", "403|Retry-After: 5", false},
		{"GET a.test/x", "400", false},
		{"GET a.test/x", "200", false},
	} {
		exchange := exchangeOf(NewSet(), c.request, c.response)
		exchange.Response.Body.Missing = true
		if got := NewSet().Read(exchange).Unread; (got != Unread{}) != c.want {
			t.Errorf("%s, %s: got %+v", c.request, c.response, got)
		}
	}
}
