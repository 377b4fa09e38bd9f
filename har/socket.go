package har

import (
	"net/http"
	"time"

	"retrylint/har/internal/jsonscan"
	"retrylint/timeline"
)

// messages sums up the _webSocketMessages of Chrome and mitmproxy.
type messages struct {
	// received is the size of what the server sent.
	received int64
	last     timeline.Instant
}

func (m *messages) read(json *jsonscan.Scanner) {
	const latestSecond = 1 << 33
	for range json.Elements() {
		var size int
		var fromServer bool
		for key := range json.Members() {
			switch string(key) {
			case "type":
				fromServer = string(json.Text()) == "receive"
			case "data":
				size = len(json.Text())
			case "time":
				if seconds, ok := json.Number(); ok && seconds > 0 && seconds < latestSecond {
					m.last = max(m.last, timeline.Instant(seconds*float64(time.Second)))
				}
			default:
				json.Skip()
			}
		}
		if fromServer {
			m.received += int64(size)
		}
	}
}

// asHandshake makes the request of a ws: or wss: entry what it is on the wire
// in HTTP/1, whatever the exporter left out.
func asHandshake(request *timeline.Request) {
	if request.Method == http.MethodConnect {
		request.Method = http.MethodGet
	}
	if request.Header.Has("upgrade") {
		return
	}
	var fields timeline.HeaderBuilder
	for name, value := range request.Header.All() {
		fields.AddString(name, value)
	}
	fields.AddString("upgrade", "websocket")
	request.Header = fields.Build()
}

// endStream says what became of a stream or socket. A HAR tells when an entry
// was over, but of who ended it only that the page aborted it.
func (e *entry) endStream(plan timeline.BodyPlan) {
	body := &e.exchange.Response.Body
	if plan.Socket {
		*body = timeline.Body{Size: e.messages.received, Cut: e.messages.received > 0}
		e.timing.isSocket, e.timing.lastMessage = true, e.messages.last
	}
	body.End = timeline.EndedByServer
	if e.source.aborted || failureOutcome(e.failure) == timeline.Cancelled {
		body.End = timeline.EndedByClient
	}
}
