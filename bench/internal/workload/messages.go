package workload

import (
	"fmt"
	"net/http"
	"strconv"
)

// A reply is what the server answers.
type reply int

const (
	success reply = iota
	// waitASecond and waitAMinute are a 429 with Retry-After.
	waitASecond
	waitAMinute
	// unavailable is a 503 with no hint.
	unavailable
)

var resources = []string{"orders", "customers", "invoices", "products", "shipments", "events"}

// newRequest invents a call of an SDK. Each worker has a key of its own, so
// that one worker's throttle does not concern the others.
func (s *Stage) newRequest(worker int) Exchange {
	e := Exchange{
		Worker: worker,
		Method: http.MethodGet,
		Target: fmt.Sprintf("/v1/%s/%d?expand=items&limit=%d", resources[s.random.IntN(len(resources))], s.random.Uint32(), 10+s.random.IntN(90)),
		Request: Message{Header: []Field{
			{"Accept", "application/json"},
			{"Accept-Encoding", "gzip, br"},
			{"Accept-Language", "en-US,en;q=0.9"},
			{"Authorization", fmt.Sprintf("Bearer key_%024x", worker*7919+1)},
			{"User-Agent", "shop-sync/4.2.0 (linux; x64) node/22.11.0"},
			{"Traceparent", fmt.Sprintf("00-%032x-%016x-01", s.random.Uint64(), s.random.Uint64())},
		}},
	}
	if s.random.IntN(4) == 0 {
		e.Method = http.MethodPost
		e.Request.setJSON(s.document(200))
	}
	return e
}

// answer adds the request to the round, with a response. Only a success has the body.
func (s *Stage) answer(e Exchange, r reply, body []byte) {
	e.Response = Message{Header: []Field{
		{"Date", s.now.Format(http.TimeFormat)},
		{"Server", "nginx"},
		{"Cache-Control", "private, no-store"},
		{"Vary", "Accept-Encoding, Origin"},
		{"X-Request-Id", fmt.Sprintf("req_%016x", s.random.Uint64())},
	}}
	switch r {
	case success:
		e.Status = http.StatusOK
		e.Response.Header = append(e.Response.Header,
			Field{"X-RateLimit-Limit", "5000"}, Field{"X-RateLimit-Remaining", strconv.Itoa(100 + s.random.IntN(4900))})
	case waitASecond, waitAMinute:
		e.Status, body = http.StatusTooManyRequests, []byte(`{"error":"too_many_requests"}`)
		e.Response.Header = append(e.Response.Header, Field{"Retry-After", [...]string{waitASecond: "1", waitAMinute: "60"}[r]})
	case unavailable:
		e.Status, body = http.StatusServiceUnavailable, []byte(`{"error":"unavailable"}`)
	}
	e.Response.setJSON(body)
	s.add(e)
}

func (m *Message) setJSON(body []byte) {
	m.Body = body
	m.Header = append(m.Header, Field{"Content-Type", "application/json"}, Field{"Content-Length", strconv.Itoa(len(body))})
}

var words = []string{"blue", "steel", "garden", "lamp", "café", "winter", "cable", "oak", "travel", "kit", "large", "spare"}

// document invents a JSON body of at least that size. Inside a HAR it is full
// of escaped quotes, as real API responses are.
func (s *Stage) document(size int) []byte {
	word := func() string { return words[s.random.IntN(len(words))] }
	body := []byte(`{"data":[`)
	for len(body) < size {
		body = fmt.Appendf(body, `{"id":"%08x","name":"%s %s %s","price":%.2f,"tags":["%s","%s"],"active":true},`,
			s.random.Uint32(), word(), word(), word(), 100*s.random.Float64(), word(), word())
	}
	return append(body, `null],"has_more":false}`...)
}
