package multiplex

import (
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// watchStream holds the exchange of a stream or socket until that ends or has lasted.
func (s *Streams) watchStream(id uint64, c *call, at stream.Stamp) {
	c.watch = s.conn.Watch(at.Time, func() { s.endStream(id, timeline.StillOpen, at) })
}

// endStream delivers a stream or socket that is being watched, and ignores any other.
func (s *Streams) endStream(id uint64, end timeline.StreamEnd, at stream.Stamp) {
	c := s.calls[id]
	if c == nil || c.watch == nil {
		return
	}
	c.watch.Cancel()
	c.cut(stream.Client, timeline.Lost, at)
	c.finish(stream.Server)
	response := &c.exchange.Response
	if c.socket != nil {
		response.Body = c.socket.Body()
	}
	if response.Body.End = end; end != timeline.StillOpen {
		c.exchange.Finished = at.Time
	}
	s.deliverIfDone(id, c)
}

// endFor returns the end of a stream that is cut for the reason that would give
// an unanswered request this outcome.
func endFor(outcome timeline.Outcome) timeline.StreamEnd {
	switch outcome {
	case timeline.Lost:
		return timeline.StillOpen
	case timeline.Cancelled:
		return timeline.EndedByClient
	default:
		return timeline.EndedByServer
	}
}
