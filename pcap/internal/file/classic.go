package file

import (
	"errors"
	"fmt"

	"github.com/gopacket/gopacket/layers"
)

const (
	microsecondMagic = 0xa1b2c3d4
	nanosecondMagic  = 0xa1b23c4d

	classicVersion   = 2
	fileHeaderSize   = 24
	packetHeaderSize = 16

	// usualSnapLength is allowed whatever the header says, since some writers
	// understate theirs.
	usualSnapLength = 262144
	// linkHeaderSlack allows for writers that leave a pseudo-header out of a
	// packet's original length.
	linkHeaderSlack = 64
)

func classicMagic(data []byte) (order byteOrder, ticksPerSecond uint64, ok bool) {
	if len(data) < 4 {
		return order, 0, false
	}
	order.big = data[0] == microsecondMagic>>24
	switch order.uint32(data) {
	case microsecondMagic:
		return order, 1e6, true
	case nanosecondMagic:
		return order, 1e9, true
	}
	return order, 0, false
}

func isClassicHeader(data []byte) bool {
	order, _, ok := classicMagic(data)
	return ok && order.uint16(data[4:]) == classicVersion
}

func (p *Parser) classicHeader(data []byte) int {
	if len(data) < fileHeaderSize {
		return 0
	}
	order, ticksPerSecond, _ := classicMagic(data)
	p.format, p.order = classic, order
	p.interfaces = []source{{
		// The upper half of the field describes frame checksums.
		link:           layers.LinkType(order.uint32(data[20:]) & 0xffff),
		snapLength:     min(max(order.uint32(data[16:]), usualSnapLength), maxRecord),
		ticksPerSecond: ticksPerSecond,
	}}
	return fileHeaderSize
}

func (p *Parser) classicPacket(data []byte, record *Record) (int, error) {
	if len(data) < packetHeaderSize {
		return 0, nil
	}
	from := &p.interfaces[0]
	captured, original := p.order.uint32(data[8:]), p.order.uint32(data[12:])
	switch {
	case captured == 0 && original == 0:
		return 0, errors.New("a packet header is blank")
	case captured > from.snapLength, original != 0 && uint64(captured) > uint64(original)+linkHeaderSlack:
		return 0, fmt.Errorf("a packet claims an impossible length of %d bytes", captured)
	}
	size := packetHeaderSize + int(captured)
	if len(data) < size {
		return 0, nil
	}
	ticks := uint64(p.order.uint32(data))*from.ticksPerSecond + uint64(p.order.uint32(data[4:]))
	*record = Record{Kind: Packet, Data: data[packetHeaderSize:size], Link: from.link, Time: from.instant(ticks), Short: captured < original}
	return size, nil
}
