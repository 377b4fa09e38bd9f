// Package file cuts pcap and pcapng bytes into records, without copying them.
// gopacket's pcapgo does not serve here: it keeps the TLS secrets of a pcapng
// file to itself, and its zero-copy read lends one packet at a time, while
// ours go to another goroutine in batches.
package file

import (
	"encoding/binary"
	"errors"

	"github.com/gopacket/gopacket/layers"

	"retrylint/timeline"
)

// maxRecord is the size of the largest packet or block that is read.
const maxRecord = 32 << 20

// A Kind is what a record holds.
type Kind uint8

// The kinds of Record.
const (
	// Other is a header or block with nothing in it for the caller.
	Other Kind = iota
	Packet
	// Secrets is the text of a TLS key log.
	Secrets
	// Event is no packet, but Wireshark numbers it as one.
	Event
)

// A Record is one unit of a capture file.
type Record struct {
	Kind Kind
	// Data points into the bytes given to Next.
	Data []byte
	Link layers.LinkType
	// Interface tells apart the sources of a pcapng file, whose packets may be
	// written in turns rather than in order of time.
	Interface int
	// Time is zero for a packet that has none.
	Time timeline.Instant
	// Short says that the snap length cut the packet.
	Short bool
}

// A Parser reads the records of one input in order. The zero value is ready
// for use.
type Parser struct {
	format     format
	order      byteOrder
	interfaces []source
}

type format uint8

const (
	unknown format = iota
	classic
	nextGeneration
)

// Detect reports whether an input's first bytes are those of a capture.
func Detect(first []byte) bool {
	_, _, isClassic := classicMagic(first)
	return isClassic || isSection(first)
}

// Next parses the record at the start of data and returns its size. A size of
// 0 means that data does not hold all of it yet.
func (p *Parser) Next(data []byte, record *Record) (size int, err error) {
	*record = Record{}
	switch {
	case len(data) < minBlock:
		return 0, nil
	case p.format == nextGeneration || isSection(data):
		return p.block(data, record)
	case isClassicHeader(data):
		// A header in mid-input is where two captures were joined with cat.
		return p.classicHeader(data), nil
	case p.format == classic:
		return p.classicPacket(data, record)
	}
	return 0, errors.New("it does not start with a pcap or pcapng header")
}

// Started reports whether a whole file header has been read.
func (p *Parser) Started() bool { return p.format != unknown }

// A byteOrder is binary.ByteOrder as a concrete type, so that calls are inlined.
type byteOrder struct{ big bool }

func (o byteOrder) uint16(b []byte) uint16 {
	if o.big {
		return binary.BigEndian.Uint16(b)
	}
	return binary.LittleEndian.Uint16(b)
}

func (o byteOrder) uint32(b []byte) uint32 {
	if o.big {
		return binary.BigEndian.Uint32(b)
	}
	return binary.LittleEndian.Uint32(b)
}

func (o byteOrder) uint64(b []byte) uint64 {
	if o.big {
		return binary.BigEndian.Uint64(b)
	}
	return binary.LittleEndian.Uint64(b)
}
