package http1

import (
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// watchStream holds the exchange of a stream until that ends or has lasted.
func (c *connection) watchStream(p *pending, at stream.Stamp) {
	p.watch = c.conn.Watch(at.Time, func() { c.leaveStream(timeline.StillOpen, at.Time) })
}

// leaveStream delivers the stream being watched, if any, though the server has
// not ended it. The rest of its body is passed over.
func (c *connection) leaveStream(end timeline.StreamEnd, at timeline.Instant) {
	if p := c.readers[stream.Server].message; p != nil && p.watch != nil {
		c.endResponse(end, at)
	}
}

// A socket is the handler of a connection that has become a WebSocket.
type socket struct {
	conn *stream.Conn
	// exchange is the handshake, and nil once delivered.
	exchange *timeline.Exchange
	frames   timeline.Socket
	watch    *stream.Watch
}

func newSocket(conn *stream.Conn, handshake *timeline.Exchange) *socket {
	s := &socket{conn: conn, exchange: handshake}
	s.watch = conn.Watch(handshake.Received, func() { s.Flush(stream.Stamp{}) })
	return s
}

func (s *socket) Data(from stream.Side, data []byte, at stream.Stamp) {
	if s.exchange != nil && stream.Closes(&s.frames, from, data) {
		s.deliver(stream.EndBy(from), at.Time)
	}
}

func (s *socket) Gap(stream.Side, int, stream.Stamp) { s.frames.Lose() }

func (s *socket) End(from stream.Side, _ stream.Ending, at stream.Stamp) {
	s.deliver(stream.EndBy(from), at.Time)
}

func (s *socket) Buffered() int { return 0 }

func (s *socket) Flush(stream.Stamp) { s.deliver(timeline.StillOpen, 0) }

func (s *socket) deliver(end timeline.StreamEnd, at timeline.Instant) {
	if exchange := s.exchange; exchange != nil {
		s.exchange = nil
		s.watch.Cancel()
		exchange.Response.Body, exchange.Finished = s.frames.Body(), at
		exchange.Response.Body.End = end
		s.conn.Deliver(exchange)
	}
}
