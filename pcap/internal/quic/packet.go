package quic

import (
	"bytes"
	"encoding/binary"

	"github.com/quic-go/quic-go/quicvarint"
)

const (
	longHeaderBit = 0x80
	fixedBit      = 0x40
	keyPhaseBit   = 0x04

	maxIDSize = 20
)

// A packetKind is also the encryption level of a packet.
type packetKind uint8

// The first four are in the order of their type bits in version 1.
const (
	initialPacket packetKind = iota
	earlyPacket
	handshakePacket
	retryPacket
	shortPacket
)

// A version is what differs between versions of QUIC.
type version struct {
	salt        string
	labelPrefix string
	// kindShift is added to the type bits to give the packetKind.
	kindShift byte
}

var (
	version1 = version{"\x38\x76\x2c\xf7\xf5\x59\x34\xb3\x4d\x17\x9a\xe6\xa4\xc8\x0c\xad\xcc\xbb\x7f\x0a", "quic ", 0}
	version2 = version{"\x0d\xed\xe3\xde\xf7\x00\xa6\xdb\x81\x93\x81\xbe\x6e\x26\x9d\xcb\xf9\xbd\x2e\xd9", "quicv2 ", 3}
)

func versionOf(longHeader []byte) *version {
	switch binary.BigEndian.Uint32(longHeader[1:]) {
	case 1:
		return &version1
	case 0x6b3343cf:
		return &version2
	}
	return nil
}

// A packet is still protected. A short one has only its kind and bytes.
type packet struct {
	kind                packetKind
	version             *version
	destination, source []byte
	bytes               []byte
	// numberAt is where the packet number starts.
	numberAt int
}

// parseLong cuts a packet with a long header from the start of a datagram.
func parseLong(datagram []byte) (p packet, rest []byte, ok bool) {
	const versionEnd = 5
	if len(datagram) < versionEnd || datagram[0]&longHeaderBit == 0 {
		return p, nil, false
	}
	if p.version = versionOf(datagram); p.version == nil {
		return p, nil, false
	}
	c := cursor{data: datagram[versionEnd:]}
	p.kind = packetKind((datagram[0]>>4 + p.version.kindShift) & 3)
	p.destination, p.source = c.connectionID(), c.connectionID()
	if p.kind == retryPacket {
		return p, nil, !c.failed
	}
	if p.kind == initialPacket {
		c.take(c.number()) // the token
	}
	size := c.number()
	p.numberAt = len(datagram) - len(c.data)
	c.take(size)
	p.bytes = datagram[:len(datagram)-len(c.data)]
	return p, c.data, !c.failed
}

// clone copies what is needed to open the packet later.
func (p packet) clone() packet {
	return packet{kind: p.kind, bytes: bytes.Clone(p.bytes), numberAt: p.numberAt}
}

// A cursor reads the fields of headers and frames. After its first failure it
// reads only zeros.
type cursor struct {
	data   []byte
	failed bool
}

func (c *cursor) fail() { c.data, c.failed = nil, true }

func (c *cursor) number() uint64 {
	value, size, err := quicvarint.Parse(c.data)
	if err != nil {
		c.fail()
		return 0
	}
	c.data = c.data[size:]
	return value
}

func (c *cursor) skipNumbers(count uint64) {
	for ; count > 0 && !c.failed; count-- {
		c.number()
	}
}

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.data)) {
		c.fail()
		return nil
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}

func (c *cursor) connectionID() []byte {
	size := c.take(1)
	if c.failed || size[0] > maxIDSize {
		c.fail()
		return nil
	}
	return c.take(uint64(size[0]))
}
