package quic

import (
	"retrylint/pcap/internal/stream"
	"retrylint/pcap/internal/tls/handshake"
	"retrylint/timeline"
)

// The frame types of RFC 9000, then those of extensions in common use.
const (
	paddingFrame = iota
	pingFrame
	ackFrame
	ackECNFrame
	resetStreamFrame
	stopSendingFrame
	cryptoFrame
	newTokenFrame
	firstStreamFrame

	lastStreamFrame         = 0x0f
	maxDataFrame            = 0x10
	maxStreamDataFrame      = 0x11
	maxBidiStreamsFrame     = 0x12
	maxUniStreamsFrame      = 0x13
	dataBlockedFrame        = 0x14
	streamDataBlockedFrame  = 0x15
	bidiStreamsBlockedFrame = 0x16
	uniStreamsBlockedFrame  = 0x17
	newConnectionIDFrame    = 0x18
	retireConnectionIDFrame = 0x19
	pathChallengeFrame      = 0x1a
	pathResponseFrame       = 0x1b
	transportCloseFrame     = 0x1c
	applicationCloseFrame   = 0x1d
	handshakeDoneFrame      = 0x1e

	immediateAckFrame    = 0x1f
	resetStreamAtFrame   = 0x24
	lastDatagramFrame    = 0x30
	datagramFrame        = 0x31
	oldImmediateAckFrame = 0xac
	ackFrequencyFrame    = 0xaf
	timestampFrame       = 0x2f5
)

// The bits in the type of a STREAM frame.
const finBit, lengthBit, offsetBit = 1, 2, 4

func (c *connection) readFrames(a arrival, frames []byte) {
	in := cursor{data: frames}
	for len(in.data) > 0 && !c.closed {
		switch kind := in.number(); {
		case firstStreamFrame <= kind && kind <= lastStreamFrame:
			c.readStream(a, kind, &in)
		case kind == cryptoFrame:
			c.readCrypto(a, in.number(), in.take(in.number()))
		case kind == resetStreamFrame, kind == resetStreamAtFrame:
			id, code, size := in.number(), in.number(), in.number()
			if kind == resetStreamAtFrame {
				in.number()
			}
			if !in.failed {
				c.streams.reset(streamKey{a.from, id}, code, size, a.at)
			}
		case kind == stopSendingFrame:
			if id, code := in.number(), in.number(); !in.failed {
				c.streams.stopSending(a.from, id, code, a.at)
			}
		case kind == newConnectionIDFrame:
			const resetTokenSize = 16
			in.skipNumbers(2)
			c.decoder.routes.add(c, a.from.Peer(), in.connectionID())
			in.take(resetTokenSize)
		case kind == transportCloseFrame, kind == applicationCloseFrame:
			c.close(a)
		default:
			skipFrame(kind, &in)
		}
	}
	if in.failed {
		c.sides[a.from].missed = a.at.Time
		c.conn.NoteUnread(timeline.Undecoded, "a QUIC frame is malformed or of an unknown type", a.at)
	}
}

func (c *connection) close(a arrival) {
	// Packets that came earlier may still be held.
	if a.packet.kind == initialPacket {
		c.held.GiveUp()
	}
	if c.closed {
		return
	}
	c.streams.close(a.from, c.sides[stream.Server].missed, a.at)
	c.finish()
}

func (c *connection) readStream(a arrival, kind uint64, in *cursor) {
	id, offset := in.number(), uint64(0)
	if kind&offsetBit != 0 {
		offset = in.number()
	}
	size := uint64(len(in.data))
	if kind&lengthBit != 0 {
		size = in.number()
	}
	// Anyone can forge an Initial packet, so it may not carry streams.
	if data := in.take(size); !in.failed && a.packet.kind != initialPacket {
		c.streams.data(streamKey{a.from, id}, segment{offset, data, a.at}, kind&finBit != 0)
	}
}

// maxCrypto is how much of each level's handshake is read. The messages that
// matter come first.
const maxCrypto = 32 << 10

// A cryptoStream is one side's handshake messages at one level.
type cryptoStream struct {
	assembler
	messages handshake.Reader
}

func (c *connection) readCrypto(a arrival, offset uint64, data []byte) {
	kind := a.packet.kind
	if kind != initialPacket && kind != handshakePacket {
		return
	}
	s := &c.sides[a.from].crypto[kind/handshakePacket]
	if offset > maxCrypto || s.buffered > 4*maxCrypto {
		return
	}
	s.add(segment{offset, data, a.at}, func(data []byte, _ stream.Stamp) { s.messages.Read(&c.hello, data) })
	c.conn.ServerName = c.hello.ServerName
}

// skipFrame fails on an unknown type, since frames do not state their size.
func skipFrame(kind uint64, in *cursor) {
	switch kind {
	case paddingFrame, pingFrame, handshakeDoneFrame, immediateAckFrame, oldImmediateAckFrame:
	case ackFrame, ackECNFrame:
		in.skipNumbers(2)
		in.skipNumbers(2*in.number() + 1)
		if kind == ackECNFrame {
			in.skipNumbers(3)
		}
	case maxDataFrame, maxBidiStreamsFrame, maxUniStreamsFrame, dataBlockedFrame,
		bidiStreamsBlockedFrame, uniStreamsBlockedFrame, retireConnectionIDFrame, timestampFrame:
		in.skipNumbers(1)
	case maxStreamDataFrame, streamDataBlockedFrame:
		in.skipNumbers(2)
	case ackFrequencyFrame:
		in.skipNumbers(4)
	case newTokenFrame, datagramFrame:
		in.take(in.number())
	case pathChallengeFrame, pathResponseFrame:
		in.take(8)
	case lastDatagramFrame:
		in.data = nil
	default:
		in.fail()
	}
}
