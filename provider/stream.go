package provider

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"retrylint/timeline"
)

// keepStreamStart holds the whole of an event stream that came to little.
const keepStreamStart = 4 << 10

// lastingPlan returns the plan for a response that is meant to stay open, and
// the zero plan for any other.
func lastingPlan(request *timeline.Request, response *timeline.Response) timeline.BodyPlan {
	switch response.Status {
	case http.StatusSwitchingProtocols:
		if isWebSocket(request) || strings.EqualFold(response.Header.Get("upgrade"), "websocket") {
			return timeline.BodyPlan{Stream: true, Socket: true}
		}
	case http.StatusOK:
		contentType := response.Header.Get("content-type")
		if IsEventStream(contentType) {
			return timeline.BodyPlan{Stream: true, Keep: keepStreamStart}
		}
		// Over HTTP/2 and HTTP/3, a socket is granted with a bare 200.
		if contentType == "" && isWebSocket(request) {
			return timeline.BodyPlan{Stream: true, Socket: true}
		}
		if strings.Contains(request.Target, "watch=") && isWatch(request) {
			return timeline.BodyPlan{Stream: true}
		}
	}
	return timeline.BodyPlan{}
}

// AsksForSocket reports whether a request is a WebSocket handshake.
func AsksForSocket(request *timeline.Request) bool { return isWebSocket(request) }

// A Yield is what a client got out of a stream or socket.
type Yield uint8

const (
	// Nothing came.
	Nothing Yield = iota
	// Little is no more than a greeting and an error would be.
	Little
	// Plenty may have been all that the client asked for.
	Plenty
	// Progress means that it did its job: it answered a question or moved a cursor on.
	Progress
	// UnknownYield is an event stream whose body the input lacks.
	UnknownYield
)

// A StreamReading is what the body of a stream or socket says about reopening it.
type StreamReading struct {
	Yield            Yield
	Socket, IsEvents bool
	// Retry is the wait that an event stream's "retry:" line sets, if SetsRetry.
	SetsRetry bool
	Retry     time.Duration
}

// ReadStream reads a response whose body was planned as a stream.
func ReadStream(exchange *timeline.Exchange) StreamReading {
	request, body := &exchange.Request, &exchange.Response.Body
	plan := lastingPlan(request, &exchange.Response)
	reading := StreamReading{Socket: plan.Socket, IsEvents: plan.Keep > 0}
	var events eventSummary
	if reading.IsEvents {
		events = summariseEvents(body.Text())
		reading.Retry, reading.SetsRetry = events.retry, events.setsRetry
	}
	const greetingAndError = 2
	resumedAt := request.Header.Get("last-event-id")
	switch asks := request.Method != http.MethodGet; {
	case body.Size == 0 && !body.Missing:
		reading.Yield = Nothing
	case asks, !reading.Socket && !reading.IsEvents, events.lastID != "" && resumedAt != "" && events.lastID != resumedAt:
		reading.Yield = Progress
	case body.Size > keepStreamStart || events.count > greetingAndError:
		reading.Yield = Plenty
	case reading.IsEvents && body.Missing && len(body.Data) == 0:
		reading.Yield = UnknownYield
	default:
		reading.Yield = Little
	}
	return reading
}

type eventSummary struct {
	// count is the events with data.
	count     int
	lastID    string
	retry     time.Duration
	setsRetry bool
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// summariseEvents follows section 9.2.6 of the HTML standard.
func summariseEvents(text string) (summary eventSummary) {
	inData := false
	text = lineEnds.Replace(strings.TrimPrefix(text, "\ufeff"))
	for line := range strings.SplitSeq(text, "\n") {
		name, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimPrefix(value, " "); {
		case line == "":
			inData = false
		case name == "data" && !inData:
			inData = true
			summary.count++
		case name == "id":
			summary.lastID = value
		case name == "retry":
			if ms, err := strconv.ParseUint(value, 10, 32); err == nil {
				summary.retry, summary.setsRetry = time.Duration(ms)*time.Millisecond, true
			}
		}
	}
	return summary
}
