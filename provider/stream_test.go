package provider

import (
	"testing"
	"time"
)

func TestReadStream(t *testing.T) {
	const events = "200|Content-Type: text/event-stream"
	for _, c := range []struct {
		request, response, body string
		want                    StreamReading
	}{
		{"GET a.test/e", events, "", StreamReading{Yield: Nothing, IsEvents: true}},
		{"GET a.test/e", events, "\ufeffretry:1500\r\rdata: a\rdata: b\rdata: c\r\r", StreamReading{Yield: Little, IsEvents: true, SetsRetry: true, Retry: 1500 * time.Millisecond}},
		{"GET a.test/e", events, "retry: soon\n\ndata: retry: 5\n\n", StreamReading{Yield: Little, IsEvents: true}},
		{"GET a.test/e", events, "data: a\r\n\r\ndata: b\r\n\r\ndata: c\r\n\r\n", StreamReading{Yield: Plenty, IsEvents: true}},
		{"GET a.test/e|Last-Event-ID: 7", events, "id: 7\ndata: a\n\n", StreamReading{Yield: Little, IsEvents: true}},
		{"GET a.test/e|Last-Event-ID: 7", events, "id: 8\ndata: a\n\n", StreamReading{Yield: Progress, IsEvents: true}},
		{"POST a.test/mcp", events, "data: a\n\n", StreamReading{Yield: Progress, IsEvents: true}},
		{"GET a.test/api/v1/pods?watch=true", "200|Content-Type: application/json", "", StreamReading{Yield: Nothing}},
		{"GET a.test/api/v1/pods?watch=true", "200|Content-Type: application/json", "{}", StreamReading{Yield: Progress}},
		{"GET a.test/ws|Upgrade: websocket", "101", "hello", StreamReading{Yield: Little, Socket: true}},
	} {
		set := NewSet()
		exchange := exchangeOf(set, c.request, c.response)
		exchange.Response.Body.Data, exchange.Response.Body.Size = []byte(c.body), int64(len(c.body))
		if got := ReadStream(exchange); got != c.want || !set.ResponseBody(&exchange.Request, &exchange.Response).Stream {
			t.Errorf("%s with %q: got %+v, want %+v in a stream", c.request, c.body, got, c.want)
		}
	}
}

func FuzzSummariseEvents(f *testing.F) {
	f.Add("retry: 1000\nid: 1\ndata: a\n\n")
	f.Fuzz(func(t *testing.T, text string) {
		if got := summariseEvents(text); got.retry < 0 || got.count > len(text)/len("data") {
			t.Errorf("%q gave %+v", text, got)
		}
	})
}
