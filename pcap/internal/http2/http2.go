// Package http2 reads the exchanges of an HTTP/2 connection.
package http2

import (
	"golang.org/x/net/http2"

	"retrylint/pcap/internal/multiplex"
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// New returns the handler of a connection that is HTTP/2 from its start.
func New(conn *stream.Conn) stream.Handler { return newConnection(conn) }

// Upgraded returns the handler of the bytes that follow a 101 response to
// "Upgrade: h2c". It delivers first, whose real response comes on stream 1.
func Upgraded(conn *stream.Conn, first *timeline.Exchange) stream.Handler {
	c := newConnection(conn)
	c.streams.Adopt(1, first)
	c.lastRequest = 1
	return c
}

type connection struct {
	conn    *stream.Conn
	streams *multiplex.Streams
	sides   [2]direction
	head    multiplex.Head
	// lastRequest is the highest stream that the client was seen to open.
	lastRequest uint64
	gaveUp      bool
	// clientRead and clientUnread are the client's bytes before and from the gap
	// that ended the reading of its side.
	clientRead, clientUnread int64
}

func newConnection(conn *stream.Conn) *connection {
	c := &connection{conn: conn, streams: multiplex.New(conn, timeline.HTTP2)}
	for side := range c.sides {
		c.sides[side] = direction{connection: c, from: stream.Side(side)}
	}
	c.sides[stream.Client].preface = http2.ClientPreface
	return c
}

func (c *connection) Data(from stream.Side, data []byte, at stream.Stamp) {
	if from == stream.Client && c.clientUnread > 0 {
		c.clientUnread += int64(len(data))
	} else if from == stream.Client {
		c.clientRead += int64(len(data))
	}
	c.sides[from].read(data, at)
}

func (c *connection) Gap(from stream.Side, n int, at stream.Stamp) {
	c.sides[from].lose(n, at)
}

func (c *connection) End(from stream.Side, how stream.Ending, at stream.Stamp) {
	c.streams.Close(from, how, at)
}

func (c *connection) Flush(at stream.Stamp) {
	if client := &c.sides[stream.Client]; client.held != 0 {
		client.giveUp(timeline.Gap, "an HTTP/2 connection ends inside a request", at)
	}
	if c.clientUnread > 0 {
		c.conn.LoseRequests(c.conn.RequestsIn(c.clientUnread, c.clientRead))
	}
	c.streams.Flush(at)
}

func (c *connection) Buffered() int {
	size := c.streams.Buffered()
	for i := range c.sides {
		d := &c.sides[i]
		size += max(cap(d.payload)-maxIdleBuffer, 0)
		if d.fields != nil {
			size += d.fields.Buffered()
		}
	}
	return size
}
