package har

import (
	"fmt"
	"strings"
	"testing"

	"retrylint/provider"
	"retrylint/timeline"
)

func TestChromeSaysAmongTheMessagesWhyASocketFailed(t *testing.T) {
	const failed = `"response":{"status":0},"_webSocketMessages":[{"type":"error","data":"Error in connection establishment: net::ERR_CONNECTION_REFUSED"}]`
	if got := readOne(t, `{"request":{"method":"GET","url":"ws://a/"},`+failed+`}`).Outcome; got != timeline.Refused {
		t.Errorf("got outcome %d", got)
	}
}

func TestSocketsAndStreams(t *testing.T) {
	const (
		socket   = `"request":{"method":"GET","url":"wss://a.test:443/ws"},`
		granted  = socket + `"response":{"status":101},"timings":{"wait":60,"receive":0}`
		stream   = `"request":{"method":"GET","url":"https://a.test/ws"},"response":{"status":200,"headers":{"content-type":"text/event-stream"}`
		messages = `,"_webSocketMessages":[{"type":"send","time":1767225601,"data":"hi"},{"data":"hello","type":"receive","time":1767225630.5}]`
	)
	for _, c := range []struct{ creator, fields, want string }{
		{"WebInspector", granted, "101 server 60 ms 0 B"},
		{"WebInspector", granted + messages, "101 server 30500 ms 5 B"},
		{"Firefox", granted, "101 unrecorded 60 ms 0 B"},
		{"WebInspector", socket + `"response":{"status":429},"time":7`, "429 none 7 ms 0 B"},
		{"WebInspector", stream + `,"content":{"text":"retry: 9"}},"timings":{"wait":5,"receive":95}`, "200 server 100 ms 8 B"},
		{"WebInspector", stream + `,"_error":"net::ERR_ABORTED"},"timings":{"wait":5,"receive":95}`, "200 client 100 ms 0 B"},
		{"Playwright", stream + `},"timings":{"wait":5,"receive":-1}`, "200 unrecorded 5 ms 0 B"},
	} {
		var got collector
		log := fmt.Sprintf(`{"log":{"creator":{"name":%q},"entries":[{"startedDateTime":"2026-01-01T00:00:00Z",%s}]}}`, c.creator, c.fields)
		if err := Read(strings.NewReader(log), Options{Policy: provider.NewSet()}, &got); err != nil || len(got.exchanges) != 1 {
			t.Fatalf("%s: error %v, notes %v", c.fields, err, got.notes)
		}
		e := got.exchanges[0]
		end := [...]string{"none", "open", "server", "client", "unrecorded"}[e.Response.Body.End]
		text := fmt.Sprintf("%d %s %.0f ms %d B", e.Response.Status, end, milliseconds(e.Sent, e.Finished), e.Response.Body.Size)
		if text != c.want || e.Request.URL() != "https://a.test/ws" {
			t.Errorf("%s by %s: got %s for %s, want %s", c.fields, c.creator, text, e.Request.URL(), c.want)
		}
	}
}
