package http1

import (
	"math"
	"time"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const (
	// countless strays means that no later response can be paired.
	countless = math.MaxInt32 / 2
	// halfCloseTime tells a client that closes because it has said all from one
	// that is tired of waiting.
	halfCloseTime = 20 * time.Millisecond
)

func (c *connection) Gap(from stream.Side, n int, at stream.Stamp) {
	if c.successor != nil {
		c.successor.Gap(from, n, at)
		return
	}
	r := &c.readers[from]
	if c.staysInBody(r, int64(n)) {
		c.conn.Note(timeline.BodyGap, "", at)
		c.skipBody(r, int64(n), at)
		return
	}
	if from == stream.Server && c.awaitsTunnel() {
		c.conn.NoteSince(timeline.Gap, "", c.readers[stream.Client].last, at)
		p := c.nextUnanswered()
		p.exchange.Outcome = timeline.Lost
		c.openTunnel(p, at)
		c.replayEarly()
		return
	}
	if from == stream.Server && len(c.unanswered) == 0 && c.strays == 0 && !c.unseenRequest && r.state != inHead {
		c.conn.Note(timeline.BodyGap, "", at)
	} else {
		c.conn.NoteSince(timeline.Gap, "", c.quietSince(from), at)
		c.conn.LoseRequests(c.requestsIn(from, n))
	}
	c.loseTrack(r, at)
}

// requestsIn estimates how many requests a gap of n bytes took.
func (c *connection) requestsIn(from stream.Side, n int) int {
	if from == stream.Server {
		return 0
	}
	return c.conn.RequestsIn(int64(n), c.clientBytes)
}

// quietSince returns the earliest time at which a lost message can have been sent.
func (c *connection) quietSince(from stream.Side) timeline.Instant {
	if len(c.unanswered) > 0 && from == stream.Server {
		return c.unanswered[0].start.Sent.Time
	}
	return max(c.readers[from].last, c.conn.Opened)
}

func (c *connection) staysInBody(r *reader, n int64) bool {
	return r.state == inBodyUntilClose || (r.state == inSizedBody || r.state == inChunk) && 0 < n && n <= r.remaining
}

func (c *connection) skipBody(r *reader, n int64, at stream.Stamp) {
	if r.message != nil {
		r.body.Lose(n)
	}
	if r.state != inBodyUntilClose {
		c.advance(r, n, at)
	}
}

func (c *connection) malformed(r *reader, at stream.Stamp) {
	c.conn.NoteSince(timeline.Undecoded, "malformed HTTP/1", r.last, at)
	c.loseTrack(r, at)
}

// loseTrack gives up the side's place, after bytes that may have held any
// number of messages.
func (c *connection) loseTrack(r *reader, at stream.Stamp) {
	lostHead := r.state == inHead
	if r.side == stream.Server {
		c.leaveStream(timeline.StillOpen, at.Time)
	}
	c.abandonMessage(r, at)
	if r.side == stream.Client {
		c.lostRequests, c.unseenRequest = true, true
		return
	}
	c.unseenRequest = false
	if c.pipelined && len(c.unanswered) > 0 {
		c.strays += int32(len(c.unanswered))
		if lostHead {
			c.strays--
		}
	}
	c.failUnanswered(timeline.Lost, 0)
}

func (c *connection) End(from stream.Side, how stream.Ending, at stream.Stamp) {
	if c.successor != nil {
		c.successor.End(from, how, at)
		return
	}
	// A stream has no length to fall short of, so it is whole however it ends.
	c.leaveStream(stream.EndBy(from), at.Time)
	waited := at.Time.Sub(c.readers[stream.Client].last) > halfCloseTime
	switch {
	case from == stream.Server:
		c.serverClosed = true
		c.endSide(stream.Server, how, at)
		c.failUnanswered(timeline.Dropped, at.Time)
	case waited:
		// A reply that comes now is one that the program never sees.
		c.strays += int32(len(c.unanswered))
		c.failUnanswered(timeline.Dropped, at.Time)
	case how == stream.Reset:
		c.failUnanswered(timeline.Cancelled, at.Time)
	}
	if from == stream.Client || how == stream.Reset {
		c.endSide(stream.Client, how, at)
	}
}

func (c *connection) endSide(side stream.Side, how stream.Ending, at stream.Stamp) {
	r := &c.readers[side]
	if r.state == inBodyUntilClose && how == stream.Closed {
		c.endMessage(r, at)
		return
	}
	if side == stream.Client && r.state == inHead && r.partial != nil && !r.guessing {
		c.conn.Note(timeline.Undecoded, "an HTTP/1 request that ends inside its head", at)
	}
	c.abandonMessage(r, at)
}

func (c *connection) Flush(at stream.Stamp) {
	c.leaveStream(timeline.StillOpen, 0)
	for side := range c.readers {
		// The end of the capture is not when a message's last byte came.
		c.endSide(stream.Side(side), stream.Reset, stream.Stamp{Time: c.readers[side].last, Packet: at.Packet})
	}
	c.failUnanswered(timeline.Lost, 0)
	if c.successor != nil {
		c.successor.Flush(at)
	}
}
