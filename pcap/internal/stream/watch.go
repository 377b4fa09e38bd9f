package stream

import "retrylint/timeline"

// A Watch is the wait for a stream or socket to end.
type Watch struct {
	until  timeline.Instant
	giveUp func()
}

// Cancel says that the stream has ended. A nil Watch may be cancelled.
func (w *Watch) Cancel() {
	if w != nil {
		w.giveUp = nil
	}
}

// Watch calls giveUp once a response has been open for timeline.StreamWatch.
func (c *Capture) Watch(since timeline.Instant, giveUp func()) *Watch {
	w := &Watch{since.Add(timeline.StreamWatch), giveUp}
	c.watches = append(c.watches, w)
	return w
}

// ExpireWatches gives up on the streams that are still open at a time.
func (c *Capture) ExpireWatches(now timeline.Instant) {
	for len(c.watches) > 0 && (c.watches[0].until <= now || c.watches[0].giveUp == nil) {
		w := c.watches[0]
		c.watches[0], c.watches = nil, c.watches[1:]
		if w.giveUp != nil {
			w.giveUp()
		}
	}
}

// EndBy returns the end of a stream that this side closed.
func EndBy(side Side) timeline.StreamEnd {
	if side == Client {
		return timeline.EndedByClient
	}
	return timeline.EndedByServer
}

// Closes gives a side's bytes to a socket, and reports whether they close it.
func Closes(socket *timeline.Socket, from Side, data []byte) bool {
	if from == Client {
		return socket.FromClient(data)
	}
	return socket.FromServer(data)
}
