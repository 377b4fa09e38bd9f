// Package http1 reads HTTP/1.x exchanges from the two sides of a connection.
// Nothing but their order pairs a response with its request, so when a loss
// leaves the order in doubt, requests go unanswered rather than mispaired.
package http1

import (
	"net/http"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// maxUnanswered is the deepest pipeline that is followed.
const maxUnanswered = 4096

// Shared is what connections have in common: the makers of the handlers for what
// they can turn into, and room for their requests.
type Shared struct {
	// Tunnel takes over after a successful CONNECT.
	Tunnel stream.Opener
	// HTTP2 takes over after an upgrade to h2c, and delivers the exchange that
	// asked for it.
	HTTP2 func(*stream.Conn, *timeline.Exchange) stream.Handler

	parking parking
}

type connection struct {
	conn    *stream.Conn
	shared  *Shared
	readers [2]reader
	// unanswered is the requests that have no final response head yet.
	unanswered []*pending
	// strays is the most responses that may still come, after those of
	// unanswered, for requests that were given up or never seen.
	strays int32
	// pipelined says that the client has sent a request without waiting.
	pipelined bool
	// lostRequests says that the capture may lack requests, and unseenRequest
	// that the server has sent nothing since.
	lostRequests, unseenRequest bool
	serverClosed                bool
	// clientBytes is how much of the client's side was captured.
	clientBytes int64
	// early is what the client sent into a tunnel before it was granted.
	early *partial
	// successor takes everything once the protocol has changed.
	successor stream.Handler
}

// New returns the handler for a connection seen from its first byte.
func New(conn *stream.Conn, shared *Shared) stream.Handler {
	return newConnection(conn, shared, inHead)
}

// Join returns the handler for a connection that may be in mid-message.
func Join(conn *stream.Conn, shared *Shared) stream.Handler {
	return newConnection(conn, shared, seeking)
}

func newConnection(conn *stream.Conn, shared *Shared, first state) *connection {
	return &connection{conn: conn, shared: shared, readers: [2]reader{
		{side: stream.Client, state: first}, {side: stream.Server, state: first},
	}}
}

func (c *connection) Data(from stream.Side, data []byte, at stream.Stamp) {
	r := &c.readers[from]
	r.last = at.Time
	if from == stream.Server {
		c.unseenRequest = false
	} else {
		c.clientBytes += int64(len(data))
	}
	for len(data) > 0 {
		switch {
		case c.successor != nil:
			c.successor.Data(from, data, at)
			return
		case from == stream.Client && r.state == inHead && c.awaitsTunnel():
			c.keepEarly(data, at)
			return
		}
		data = c.read(r, data, at)
	}
}

func (c *connection) beginRequest(h *head, began, at stream.Stamp) {
	start := c.conn.Start(began)
	p := &pending{start: start, exchange: c.conn.Exchange(timeline.HTTP1, start), asksFirst: h.asksFirst}
	request := &p.exchange.Request
	request.Method, request.Header = h.method, h.header
	setTarget(c.conn, request, string(h.target))
	c.enqueue(p, at)
	if h.length <= 0 && !h.chunked && !h.badLength {
		c.endRequest(p)
		return
	}
	r := &c.readers[stream.Client]
	r.beginMessage(p, c.conn.Policy.RequestBody(request), h)
	c.beginBody(r, h, inHead, at)
}

func (c *connection) enqueue(p *pending, at stream.Stamp) {
	if len(c.unanswered) == maxUnanswered {
		c.conn.Note(timeline.OverLimit, "too many pipelined requests", at)
		c.strays = countless
	}
	if !c.pipelined && (len(c.unanswered) > 0 || c.readers[stream.Server].inBody()) {
		if c.pipelined = true; c.lostRequests {
			// They were paired in the belief that the client takes turns.
			c.failUnanswered(timeline.Lost, 0)
		}
	}
	if c.unseenRequest || c.pipelined && c.lostRequests {
		c.strays = countless
	}
	switch {
	case c.serverClosed:
		c.fail(p, timeline.Refused, at.Time)
	case c.strays > 0:
		c.strays++
		c.fail(p, timeline.Lost, 0)
	default:
		c.unanswered = append(c.unanswered, p)
		c.shared.parking.waiting++
	}
}

func (c *connection) beginResponse(h *head, began, at stream.Stamp) {
	r := &c.readers[stream.Server]
	if h.status < 200 && h.status != 101 {
		if h.status == 100 && len(c.unanswered) > 0 {
			c.unanswered[0].asksFirst = false
		}
		return
	}
	if len(c.unanswered) == 0 {
		c.beginStray(h, at)
		return
	}
	p := c.nextUnanswered()
	exchange, method := p.exchange, p.exchange.Request.Method
	exchange.Response.Status, exchange.Response.Header = h.status, h.header
	exchange.Received, exchange.Origin.ResponsePacket = max(at.Time, exchange.Sent), began.Packet
	if client := &c.readers[stream.Client]; p.asksFirst && client.message == p && client.last == exchange.Sent {
		// The client need not send a body that was refused in advance.
		c.abandonMessage(client, at)
	}
	switch {
	case h.status == 101:
		c.upgrade(p, at)
	case method == http.MethodConnect && h.status < 300:
		c.openTunnel(p, at)
	case method == http.MethodHead || !allowsBody(h.status):
		c.finish(p, stream.Server)
	default:
		if plan := c.conn.Policy.ResponseBody(&exchange.Request, &exchange.Response); plan != (timeline.BodyPlan{}) {
			if r.beginMessage(p, plan, h); plan.Stream {
				c.watchStream(p, at)
			}
		} else {
			exchange.Response.Body = timeline.Body{Size: max(h.length, 0), Cut: h.length != 0}
			c.finish(p, stream.Server)
		}
		c.beginBody(r, h, inBodyUntilClose, at)
	}
	if method == http.MethodConnect {
		c.replayEarly()
	}
}

func allowsBody(status int) bool { return status != 204 && status != 304 }

// beginStray passes over a response that has no request to go with.
func (c *connection) beginStray(h *head, at stream.Stamp) {
	const requestTimeout = 408
	if c.strays > 0 {
		c.strays--
	} else if h.status != requestTimeout { // Servers send that as they close an idle connection.
		c.conn.Note(timeline.OrphanResponse, "", at)
	}
	if h.status == 101 {
		c.successor = stream.Discard
		return
	}
	// Its length cannot be trusted, since the request may have been a HEAD.
	r := &c.readers[stream.Server]
	if c.pipelined && allowsBody(h.status) {
		c.beginBody(r, h, seeking, at)
	} else {
		r.state = seeking
	}
}
