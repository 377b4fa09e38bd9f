package link

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/gopacket/gopacket/layers"
)

// Fragments of one datagram travel together, so few need be kept. A datagram
// that never completes shows as a gap in its stream.
const (
	maxPartialDatagrams = 64
	maxFragments        = 128
	maxDatagram         = 1 << 16
)

type datagramKey struct {
	src, dst [16]byte
	id       uint32
	protocol layers.IPProtocol
}

type fragment struct {
	offset int
	data   []byte
	last   bool
}

type partialDatagram struct {
	key datagramKey
	// pieces are sorted by offset.
	pieces []fragment
	size   int
}

// fragments rejoins IPv4 and IPv6 datagrams. The oldest comes first.
type fragments []partialDatagram

// add returns the datagram's payload if the piece completes it.
func (f *fragments) add(key datagramKey, piece fragment) []byte {
	i := slices.IndexFunc(*f, func(d partialDatagram) bool { return d.key == key })
	if i < 0 {
		if len(*f) == maxPartialDatagrams {
			*f = slices.Delete(*f, 0, 1)
		}
		i, *f = len(*f), append(*f, partialDatagram{key: key})
	}
	(*f)[i].insert(piece)
	whole := (*f)[i].join()
	if whole != nil {
		*f = slices.Delete(*f, i, i+1)
	}
	return whole
}

func (d *partialDatagram) insert(piece fragment) {
	at, repeated := slices.BinarySearchFunc(d.pieces, piece, func(a, b fragment) int { return cmp.Compare(a.offset, b.offset) })
	if repeated || len(d.pieces) == maxFragments || d.size+len(piece.data) > maxDatagram {
		return
	}
	piece.data = bytes.Clone(piece.data)
	d.pieces = slices.Insert(d.pieces, at, piece)
	d.size += len(piece.data)
}

func (d *partialDatagram) join() []byte {
	end, complete := 0, false
	for _, piece := range d.pieces {
		if piece.offset != end {
			return nil
		}
		end, complete = end+len(piece.data), piece.last
	}
	if !complete {
		return nil
	}
	whole := make([]byte, 0, end)
	for _, piece := range d.pieces {
		whole = append(whole, piece.data...)
	}
	return whole
}
