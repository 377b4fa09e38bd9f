package multiplex

import (
	"cmp"
	"net/http"
	"strings"
	"sync"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// A call is the exchange on one stream, while either message is unfinished.
type call struct {
	exchange *timeline.Exchange
	messages [2]message
	// watch is set while the response is a stream, and socket if it is a WebSocket.
	watch  *stream.Watch
	socket *timeline.Socket
}

var calls = sync.Pool{New: func() any { return new(call) }}

// A message is one side's part of a call.
type message struct {
	body timeline.BodyRecorder
	// remaining is negative when no length was declared.
	remaining int64
	// done says that nothing more is wanted from this side.
	done bool
}

func (m *message) start(plan timeline.BodyPlan, head *Head) {
	m.body.Start(plan, head.encoding)
	m.remaining = head.contentLength()
}

func (c *call) readRequest(conn *stream.Conn, head *Head) {
	request := &c.exchange.Request
	request.Method, request.Scheme = head.method, conn.Scheme()
	if head.opensSocket {
		request.Method = http.MethodGet
	}
	if head.scheme == "https" {
		request.Scheme = "https"
	}
	conn.SetAuthority(request, cmp.Or(head.authority, head.host))
	if request.Method != http.MethodConnect {
		request.Target, _, _ = strings.Cut(head.path, "#")
	}
	request.Header = head.header()
	c.messages[stream.Client].start(conn.Policy.RequestBody(request), head)
	// What follows a handshake is no request body.
	c.messages[stream.Client].done = head.opensSocket
}

func (c *call) readResponse(conn *stream.Conn, head *Head, at stream.Stamp) timeline.BodyPlan {
	e := c.exchange
	e.Response.Status, e.Response.Header = head.statusCode(), head.header()
	e.Received, e.Origin.ResponsePacket = at.Time, at.Packet
	plan := conn.Policy.ResponseBody(&e.Request, &e.Response)
	response := &c.messages[stream.Server]
	response.start(plan, head)
	response.done = plan == timeline.BodyPlan{}
	if plan.Socket {
		c.socket = new(timeline.Socket)
	}
	return plan
}

func (c *call) answered() bool { return c.exchange.Response.Status != 0 }

// finish ends a side's message, if it is still open.
func (c *call) finish(side stream.Side) {
	m := &c.messages[side]
	if m.done {
		return
	}
	m.done = true
	if side == stream.Client {
		c.exchange.Request.Body = m.body.Finish()
	} else {
		c.exchange.Response.Body = m.body.Finish()
	}
}

// cut ends a side's message before its sender did. Without an answer, the
// outcome says why there will be none.
func (c *call) cut(side stream.Side, outcome timeline.Outcome, at stream.Stamp) {
	m := &c.messages[side]
	switch {
	case m.done:
		return
	case side == stream.Server && !c.answered():
		c.exchange.Outcome = outcome
		if outcome != timeline.Lost {
			c.exchange.Received = max(at.Time, c.exchange.Sent)
		}
	case m.remaining != 0:
		m.body.Lose(max(m.remaining, 0))
	}
	c.finish(side)
}

// Buffered returns the bytes that the open requests hold.
func (s *Streams) Buffered() (size int) {
	for _, c := range s.calls {
		// A connection may have thousands, each as ordinary as that of HTTP/1.
		held := c.exchange.Request.Size() + c.exchange.Response.Size() + c.messages[stream.Client].body.Buffered() + c.messages[stream.Server].body.Buffered()
		size += max(held-stream.Allowance, 0)
	}
	return size
}
