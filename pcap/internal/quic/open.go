package quic

import (
	"bytes"
	"sync"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// The sizes of packets that a sender's network card may be asked to cut.
const minSegment, maxSegment = 1200, 1500

// packetBuffers are pooled because opening a packet can lead to opening others.
var packetBuffers = sync.Pool{New: func() any { return new([1 << 16]byte) }}

// open decrypts a packet and reads its frames. It reports whether it could.
func (c *connection) open(a arrival) bool {
	k := c.sides[a.from].keys[a.packet.kind]
	if k == nil {
		return false
	}
	buffer := packetBuffers.Get().(*[1 << 16]byte)
	defer packetBuffers.Put(buffer)
	expected := k.expected
	frames, ok := k.open(buffer[:], a.packet.bytes, a.packet.numberAt)
	if ok {
		side := &c.sides[a.from]
		side.proven = side.proven || a.packet.kind == shortPacket
		if a.packet.kind == shortPacket && k.expected > expected+1 {
			side.missed = a.at.Time
		}
		c.readFrames(a, frames)
	}
	return ok
}

// readData takes a packet that can carry streams.
func (c *connection) readData(a arrival) {
	side := &c.sides[a.from]
	switch {
	case side.keys[a.packet.kind] == nil:
		// The server speaks first even on a connection that is never used.
		if a.from == stream.Client || c.sides[stream.Client].proven {
			c.noteUnread(a.at)
		}
	case a.packet.kind == earlyPacket:
		if !c.open(a) {
			c.conn.NoteUnread(timeline.WrongKeys, "", a.at)
		}
		// 0-RTT and 1-RTT packets are numbered as one series.
		if later := side.keys[shortPacket]; later != nil && !c.closed {
			later.expected = max(later.expected, side.keys[earlyPacket].expected)
		}
	default:
		a.packet.numberAt = 1 + side.idSize
		if !c.openBatch(a) && side.failed.Time == 0 {
			side.failed = a.at
		}
	}
}

// openBatch opens a datagram of short packets. With segmentation offload, a
// capture on the sender shows as one datagram several packets of one size.
func (c *connection) openBatch(a arrival) bool {
	side, batch := &c.sides[a.from], a.packet.bytes
	openFirst := func(size int) bool {
		a.packet.bytes = batch[:size]
		return c.open(a)
	}
	beginsPacket := func(at int) bool {
		return at+a.packet.numberAt < len(batch) && batch[at]&longHeaderBit == 0 &&
			bytes.HasPrefix(batch[at+1:], batch[1:a.packet.numberAt])
	}
	size := side.segmentSize
	if size == 0 || !beginsPacket(size) || !openFirst(size) {
		if openFirst(len(batch)) {
			return true
		}
		if !side.proven && side.failed.Time != 0 {
			return false
		}
		for size = minSegment; !beginsPacket(size) || !openFirst(size); size++ {
			if size == maxSegment {
				return false
			}
		}
		side.segmentSize = size
	}
	for batch = batch[size:]; len(batch) > 0; batch = batch[len(a.packet.bytes):] {
		openFirst(min(size, len(batch)))
	}
	return true
}

func (c *connection) noteUnread(at stream.Stamp) {
	if _, unsupported := c.hello.CipherSuite(); unsupported != "" {
		c.conn.NoteUnread(timeline.Undecryptable, unsupported, at)
		return
	}
	kind, detail := c.decoder.log.WhyMissing(c.hello.ClientRandom)
	c.conn.NoteUnread(kind, detail, at)
}

// noteWrongKeys waits for the connection's end, since a stray packet that
// fails proves nothing. Data missed on a proven side shows as a hole.
func (c *connection) noteWrongKeys() {
	for _, side := range c.sides {
		if !side.proven && side.failed.Time != 0 {
			c.conn.NoteUnread(timeline.WrongKeys, "", side.failed)
		}
	}
}
