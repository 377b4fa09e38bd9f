package tls

import (
	"bytes"

	"retrylint/pcap/internal/keywait"
	"retrylint/pcap/internal/stream"
)

// An event is something that happened on a connection, in a form that can wait.
type event struct {
	kind eventKind
	from stream.Side
	how  stream.Ending
	// record includes its header. For a gap it is the header of the one
	// record that was lost, or nil if the loss is of unknown extent.
	record []byte
	at     stream.Stamp
}

type eventKind uint8

const (
	recordEvent eventKind = iota
	gapEvent
	endEvent
	flushEvent
)

// A connection passes events to its session, holding them while it lacks keys.
type connection struct {
	framers [2]framer
	session session
	held    keywait.Queue[event]
}

func (c *connection) Data(from stream.Side, data []byte, at stream.Stamp) {
	c.framers[from].data(data, at)
}

func (c *connection) Gap(from stream.Side, n int, at stream.Stamp) {
	c.framers[from].gap(n, at)
}

func (c *connection) End(from stream.Side, how stream.Ending, at stream.Stamp) {
	c.Handle(event{kind: endEvent, from: from, how: how, at: at})
}

func (c *connection) Flush(at stream.Stamp) {
	// Half a record from the client may have held a whole request.
	if client := &c.framers[stream.Client]; len(client.partial) > 0 {
		client.gap(0, at)
	}
	c.framers[stream.Server].release()
	c.Handle(event{kind: flushEvent, at: at})
}

func (c *connection) Handle(e event) {
	if c.session.decoder.live {
		c.held.Retry()
	}
	if c.held.MustHold(c.session.needsKeys(e)) {
		e.record = bytes.Clone(e.record)
		c.held.Hold(e, len(e.record), e.at.Time)
		return
	}
	c.session.handle(e)
}

func (c *connection) KeysLogged() bool { return c.session.keysLogged() }

// Buffered leaves out the records that await keys, which have a bound of their own.
func (c *connection) Buffered() int {
	size := c.session.earlySize
	for side := range c.framers {
		size += cap(c.framers[side].partial) + c.session.sides[side].messages.Buffered()
	}
	if c.session.inner != nil {
		size += c.session.inner.Buffered()
	}
	return size
}
