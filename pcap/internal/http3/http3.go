// Package http3 reads the exchanges in the streams of a QUIC connection.
package http3

import (
	"maps"
	"slices"

	"retrylint/pcap/internal/multiplex"
	"retrylint/pcap/internal/qpack"
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// The error codes which promise that a request was not processed.
const (
	requestRejected = 0x10b
	versionFallback = 0x110
)

// A Connection takes the bytes of each stream in order, each byte once.
type Connection struct {
	conn    *stream.Conn
	streams *multiplex.Streams
	head    multiplex.Head
	tables  [2]qpack.Decoder

	requests map[uint64]*request
	// blocked is the requests of which a message cannot be decoded yet.
	blocked map[uint64]*request
	// queued is the bytes that wait behind blocked messages.
	queued int
	// oneWay is keyed by stream id, which also tells the sender.
	oneWay map[uint64]*oneWayStream
}

// New returns the reader of a connection.
func New(conn *stream.Conn) *Connection {
	return &Connection{
		conn: conn, streams: multiplex.New(conn, timeline.HTTP3),
		requests: map[uint64]*request{}, blocked: map[uint64]*request{}, oneWay: map[uint64]*oneWayStream{},
	}
}

// The two low bits of a stream id say who opened it, and in which directions.
func isRequest(id uint64) bool { return id&3 == 0 }
func isOneWay(id uint64) bool  { return id&2 != 0 }

// Data takes the next bytes of a stream, which are valid only during the call.
func (c *Connection) Data(from stream.Side, id uint64, data []byte, at stream.Stamp) {
	if isOneWay(id) {
		c.oneWayStream(from, id).read(data, at)
	}
	c.handle(from, id, event{kind: dataEvent, data: data, at: at})
}

// Gap says that the next n bytes of a stream are not in the capture.
func (c *Connection) Gap(from stream.Side, id uint64, n int, at stream.Stamp) {
	if isOneWay(id) {
		c.oneWayStream(from, id).lose()
	}
	c.handle(from, id, event{kind: gapEvent, lost: n, at: at})
}

// End says that a side has sent all of a stream.
func (c *Connection) End(from stream.Side, id uint64, at stream.Stamp) {
	delete(c.oneWay, id)
	c.handle(from, id, event{kind: endEvent, at: at})
}

// Reset says that a side abandoned its half of a stream. Nothing follows it.
func (c *Connection) Reset(from stream.Side, id, code uint64, at stream.Stamp) {
	delete(c.oneWay, id)
	c.handle(from, id, event{kind: resetEvent, outcome: resetOutcome(code), at: at})
}

// StopSending says that a side wants no more of the other's half of a stream.
func (c *Connection) StopSending(from stream.Side, id, code uint64, at stream.Stamp) {
	if r := c.requests[id]; r == nil || r.messages[stream.Server].blocked {
		return
	}
	if from == stream.Client {
		c.streams.Cut(stream.Server, id, timeline.Cancelled, at)
	} else if resetOutcome(code) == timeline.Refused {
		c.streams.Cut(stream.Server, id, timeline.Refused, at)
	}
}

func resetOutcome(code uint64) timeline.Outcome {
	if code == requestRejected || code == versionFallback {
		return timeline.Refused
	}
	return timeline.Dropped
}

// Close says that a side closed the connection. Only Flush follows it.
// The server's frames went unread up to missed, so its close does not show that
// it left earlier requests unanswered.
func (c *Connection) Close(from stream.Side, missed timeline.Instant, at stream.Stamp) {
	c.abandonBlocked(at)
	if from == stream.Server {
		c.streams.LoseResponses(missed, at)
	}
	c.streams.Close(from, stream.Reset, at)
}

// Flush delivers or notes whatever is still open.
func (c *Connection) Flush(at stream.Stamp) {
	c.abandonBlocked(at)
	for _, r := range inOrder(c.requests) {
		if client := &r.messages[stream.Client]; client.held != 0 {
			client.giveUp(timeline.Gap, "an HTTP/3 connection ends inside a request", at)
		}
	}
	c.streams.Flush(at)
}

func (c *Connection) handle(from stream.Side, id uint64, e event) {
	if !isRequest(id) {
		return
	}
	r := c.requests[id]
	if r == nil {
		r = newRequest(c, id)
		c.requests[id] = r
	}
	r.messages[from].handle(e)
	r.resume()
	if c.queued > maxQueued {
		c.abandonBlocked(e.at)
	}
}

// resumeBlocked is called when a table or its settings have changed.
func (c *Connection) resumeBlocked() {
	for _, r := range inOrder(c.blocked) {
		r.resume()
	}
}

func (c *Connection) abandonBlocked(at stream.Stamp) {
	for _, r := range inOrder(c.blocked) {
		r.abandon(at)
	}
}

func inOrder(requests map[uint64]*request) []*request {
	var sorted []*request
	for _, id := range slices.Sorted(maps.Keys(requests)) {
		sorted = append(sorted, requests[id])
	}
	return sorted
}

// Buffered returns the bytes that it holds of unfinished messages.
func (c *Connection) Buffered() int {
	size := c.queued + c.streams.Buffered() + c.tables[stream.Client].Buffered() + c.tables[stream.Server].Buffered()
	for _, r := range c.requests {
		size += cap(r.messages[stream.Client].section) + cap(r.messages[stream.Server].section)
	}
	return size
}
