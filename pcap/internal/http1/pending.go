package http1

import (
	"net/http"
	"sync"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// A pending is an exchange that is not delivered yet. Either half may finish
// first: a server can refuse an upload that is still arriving.
type pending struct {
	start stream.Start
	// exchange is nil while the request is parked.
	exchange *timeline.Exchange
	parked   string
	done     [2]bool
	// asksFirst says that the body waits for 100 Continue, and none has come.
	asksFirst bool
	// watch is set while the response is a stream.
	watch *stream.Watch
}

var recorders = sync.Pool{New: func() any { return new(timeline.BodyRecorder) }}

func (p *pending) isConnect() bool {
	return p.exchange != nil && p.exchange.Request.Method == http.MethodConnect
}

func (p *pending) size() int {
	if p.exchange == nil {
		return len(p.parked)
	}
	return p.exchange.Request.Size() + p.exchange.Response.Size()
}

// beginMessage has the reader record the body of a request or response.
func (r *reader) beginMessage(p *pending, plan timeline.BodyPlan, h *head) {
	r.message, r.body = p, recorders.Get().(*timeline.BodyRecorder)
	r.body.Start(plan, h.contentEncoding())
}

// takeMessage ends the recording.
func (r *reader) takeMessage() (*pending, timeline.Body) {
	p, body := r.message, r.body.Finish()
	recorders.Put(r.body)
	r.message, r.body = nil, nil
	return p, body
}

func (c *connection) Buffered() int {
	size := c.early.size()
	for i := range c.readers {
		r := &c.readers[i]
		if size += r.partial.size(); r.message != nil {
			size += r.body.Buffered()
		}
	}
	if p := c.readers[stream.Server].message; p != nil {
		size += p.size()
	}
	for _, p := range c.unanswered {
		size += p.size()
	}
	if size = max(size-stream.Allowance, 0); c.successor != nil {
		size += c.successor.Buffered()
	}
	return size
}

// finish marks one half done, and delivers the exchange if both are.
func (c *connection) finish(p *pending, side stream.Side) {
	p.done[side] = true
	if p.done[side.Peer()] {
		c.conn.Deliver(p.exchange)
	}
}

// endMessage closes the side's current message and expects the next.
func (c *connection) endMessage(r *reader, at stream.Stamp) {
	if r.state, r.remaining = inHead, 0; r.message == nil {
		return
	}
	if r.side == stream.Server {
		c.endResponse(timeline.EndedByServer, at.Time)
		return
	}
	p, body := r.takeMessage()
	p.exchange.Request.Body = body
	c.endRequest(p)
}

// endRequest parks a request that is whole and still unanswered, if many are.
func (c *connection) endRequest(p *pending) {
	if n := len(c.unanswered); n > 0 && c.unanswered[n-1] == p && !p.isConnect() {
		if p.parked = c.shared.parking.park(&p.exchange.Request); p.parked != "" {
			p.exchange.Recycle()
			p.exchange = nil
		}
	}
	c.finish(p, stream.Client)
}

// endResponse takes the body as recorded so far. The end applies to a stream.
func (c *connection) endResponse(end timeline.StreamEnd, at timeline.Instant) {
	p, body := c.readers[stream.Server].takeMessage()
	p.exchange.Response.Body, p.exchange.Finished = body, at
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
		r.body.Lose(r.remaining)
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
	if c.shared.parking.waiting--; p.exchange == nil {
		p.exchange = c.conn.Exchange(timeline.HTTP1, p.start)
		c.shared.parking.restore(p.parked, &p.exchange.Request, &c.conn.Headers)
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
