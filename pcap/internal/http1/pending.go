package http1

import (
	"sync"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// A pending is an exchange that is not delivered yet. Either half may finish
// first: a server can refuse an upload that is still arriving.
type pending struct {
	exchange *timeline.Exchange
	bodies   [2]timeline.BodyRecorder
	done     [2]bool
	// asksFirst says that the body waits for 100 Continue, and none has come.
	asksFirst bool
	// watch is set while the response is a stream.
	watch *stream.Watch
}

var pendings = sync.Pool{New: func() any { return new(pending) }}

// finish marks one half done, and delivers the exchange if both are.
func (c *connection) finish(p *pending, side stream.Side) {
	p.done[side] = true
	if p.done[side.Peer()] {
		c.conn.Deliver(p.exchange)
		*p = pending{}
		pendings.Put(p)
	}
}

// endMessage closes the side's current message and expects the next.
func (c *connection) endMessage(r *reader, at stream.Stamp) {
	p := r.message
	r.state, r.message, r.remaining = inHead, nil, 0
	if p == nil {
		return
	}
	if r.side == stream.Server {
		c.endResponse(p, timeline.EndedByServer, at.Time)
		return
	}
	p.exchange.Request.Body = p.bodies[stream.Client].Finish()
	c.finish(p, stream.Client)
}

// endResponse takes the body as recorded so far. The end applies to a stream.
func (c *connection) endResponse(p *pending, end timeline.StreamEnd, at timeline.Instant) {
	p.exchange.Response.Body, p.exchange.Finished = p.bodies[stream.Server].Finish(), at
	if p.watch != nil {
		p.watch.Cancel()
		p.exchange.Response.Body.End = end
	}
	c.finish(p, stream.Server)
}

// abandonMessage closes a message whose end will not be seen.
func (c *connection) abandonMessage(r *reader, at stream.Stamp) {
	c.dropPartial(r)
	if r.message != nil {
		r.message.bodies[r.side].Lose(r.remaining)
	}
	c.endMessage(r, at)
	r.state = seeking
}

// nextUnanswered takes the oldest request off the queue.
func (c *connection) nextUnanswered() *pending {
	p := c.unanswered[0]
	c.unanswered[0] = nil
	if len(c.unanswered) == 1 {
		// Keep the array, which is all that a client without pipelining needs.
		c.unanswered = c.unanswered[:0]
	} else {
		c.unanswered = c.unanswered[1:]
	}
	return p
}

// fail ends an exchange without a response.
func (c *connection) fail(p *pending, outcome timeline.Outcome, at timeline.Instant) {
	p.exchange.Outcome = outcome
	if outcome != timeline.Lost {
		p.exchange.Received = max(at, p.exchange.Sent)
	}
	c.finish(p, stream.Server)
}

func (c *connection) failUnanswered(outcome timeline.Outcome, at timeline.Instant) {
	for len(c.unanswered) > 0 {
		c.fail(c.nextUnanswered(), outcome, at)
	}
}
