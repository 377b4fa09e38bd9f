package attempt

import (
	"strings"
	"testing"
	"time"

	"retrylint/provider"
	"retrylint/timeline"
)

var now = timeline.At(time.Unix(1_800_000_000, 0))

// exchangeOf reads "METHOD TARGET | name: value | BODY".
func exchangeOf(text string) *timeline.Exchange {
	parts := strings.Split(text, " | ")
	request := timeline.Request{Scheme: "https", Host: "api.test"}
	request.Method, request.Target, _ = strings.Cut(parts[0], " ")
	var header timeline.HeaderBuilder
	for _, part := range parts[1:] {
		if name, value, isField := strings.Cut(part, ": "); isField {
			header.AddString(name, value)
		} else {
			request.Body = timeline.Body{Data: []byte(part), Size: int64(len(part))}
		}
	}
	request.Header = header.Build()
	return &timeline.Exchange{Request: request, Response: timeline.Response{Status: 429}, Sent: now, Received: now}
}

func describe(t *testing.T, exchange *timeline.Exchange) *Attempt {
	t.Helper()
	var a Attempt
	describer := NewDescriber(provider.NewSet(), Options{})
	if _, err := describer.Describe(exchange, describer.Host(exchange.Request.Host), &a); err != nil {
		t.Fatal(err)
	}
	return &a
}

func TestWhichRequestsAreTheSame(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"GET /a?x=1&y=2", "GET /a?y=2&x=1", true},
		{"GET /a?nonce=1", "GET /a?nonce=2", true},
		{"GET /a?_=1800000000001", "GET /a?_=1800000000950", true},
		{`POST /a | {"n":1,"requestId":"a"}`, `POST /a | {"requestId":"b","n":1}`, true},
		{"POST /a | {\"index\":{}}\n{\"n\":1}", "POST /a | {\"index\":{}}\n{\"n\":2}", false},
		{"GET /a?x=1", "GET /a?x=2", false},
		{"GET /a", "DELETE /a", false},
		{"GET /a | range: bytes=0-9", "GET /a | range: bytes=10-19", false},
		{`POST /a | {"id":1}`, `POST /a | {"id":2}`, false},
	} {
		a, b := exchangeOf(c.a), exchangeOf(c.b)
		if same := describe(t, a).Key == describe(t, b).Key; same != c.same {
			t.Errorf("%s and %s: same is %t", c.a, c.b, same)
		}
		if (Options{}).KeyOf(&a.Request, now) != describe(t, a).Key {
			t.Errorf("%s: KeyOf differs from the analysis", c.a)
		}
	}
}

func TestWhichCallersAreTheSame(t *testing.T) {
	// The claims are {"sub":"a","iat":1}, {"sub":"a","iat":2} and {"sub":"b","iat":1}.
	const first, refreshed, other = "eyJ.eyJzdWIiOiJhIiwiaWF0IjoxfQ.x", "eyJ.eyJzdWIiOiJhIiwiaWF0IjoyfQ.y", "eyJ.eyJzdWIiOiJiIiwiaWF0IjoxfQ.x"
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"authorization: Bearer " + first, "authorization: Bearer " + refreshed, true},
		{"x-csrf-token: a", "x-csrf-token: b", true},
		{"x-request-token: a", "x-request-token: b", true},
		{"x-forwarded-for: 10.0.0.1:4711, 10.9.0.1", `forwarded: proto=https;For="10.0.0.1"`, true},
		{"x-forwarded-for: 10.0.0.1", "x-forwarded-for: 10.0.0.2", false},
		{`forwarded: for="[2001:db8::1]:80"`, `forwarded: for="[2001:db8::2]:80"`, false},
		{"cookie: theme=a", "cookie: theme=b", true},
		{"authorization: Bearer " + first, "authorization: Bearer " + other, false},
		{"x-api-key: a", "x-api-key: b", false},
		{"cookie: session=a", "cookie: session=b", false},
		{`{"api_key":"a"}`, `{"api_key":"b"}`, false},
	} {
		a, b := describe(t, exchangeOf("POST /a | "+c.a)), describe(t, exchangeOf("POST /a | "+c.b))
		if same := a.Caller == b.Caller; same != c.same {
			t.Errorf("%s and %s: same is %t", c.a, c.b, same)
		}
	}
}

func TestARetryMayCarryMoreItems(t *testing.T) {
	const lines = "content-type: application/x-ndjson | "
	for _, c := range []struct {
		failed, next string
		same         bool
	}{
		{`{"events":[1,2],"count":2}`, `{"events":[1,2,3],"count":3}`, true},
		{`[{"id":1}]`, `[{"id":2},{"id":1}]`, true},
		{lines + "{\"id\":1}", lines + "{\"id\":1}\n{\"id\":2}\n", true},
		{`{"events":[1,2]}`, `{"events":[2,3,4]}`, false},
		{`{"events":[1,2]}`, `{"events":[2]}`, false},
		{`{"to":"a","events":[1]}`, `{"to":"b","events":[1,2]}`, false},
		{`{"messages":["system","a"]}`, `{"messages":["system","b","c"]}`, false},
	} {
		describer := NewDescriber(provider.NewSet(), Options{})
		var requests []uint64
		for _, body := range []string{c.failed, c.next} {
			facts, _, _ := describer.facts(exchangeOf("POST /a | " + body))
			requests = append(requests, facts.Request)
		}
		if same := requests[0] == requests[1]; same != c.same {
			t.Errorf("%s, then %s: same is %t", c.failed, c.next, same)
		}
	}
}
