package har

import (
	"net/http"

	"retrylint/har/internal/jsonscan"
	"retrylint/timeline"
)

// messages sums up the _webSocketMessages of Chrome, Playwright and mitmproxy.
type messages struct {
	// received is the size of what the server sent.
	received int64
	last     timeline.Instant
	// failure is where Chrome says why a socket did not open.
	failure string
}

func (m *messages) read(json *jsonscan.Scanner) {
	for range json.Elements() {
		m.readOne(json)
	}
}

func (m *messages) readOne(json *jsonscan.Scanner) {
	var size int
	var fromServer, isError bool
	for key := range json.Members() {
		switch string(key) {
		case "type":
			kind := json.Text()
			fromServer, isError = string(kind) == "receive", string(kind) == "error"
		case "data":
			data := json.Text()
			if size = len(data); isError {
				m.failure = string(data[:min(size, maxFailure)])
			}
		case "time":
			// Chrome counts in seconds, and Playwright in milliseconds.
			m.last = max(m.last, parseEpoch(string(json.Text())))
		default:
			json.Skip()
		}
	}
	if fromServer {
		m.received += int64(size)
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
