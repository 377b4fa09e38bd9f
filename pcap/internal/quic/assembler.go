package quic

import (
	"bytes"
	"cmp"
	"slices"

	"retrylint/pcap/internal/stream"
)

// segmentCost is what a waiting segment costs beside its bytes. It is
// generous, so that a bound on bytes also keeps the segments few.
const segmentCost = 256

type segment struct {
	offset uint64
	data   []byte
	at     stream.Stamp
}

// An assembler puts the bytes of one stream in order, each once.
type assembler struct {
	next uint64
	// waiting lies beyond a hole, sorted by offset.
	waiting  []segment
	buffered int
}

func (a *assembler) add(s segment, deliver func([]byte, stream.Stamp)) {
	if s.offset > a.next {
		i, _ := slices.BinarySearchFunc(a.waiting, s.offset+1, func(s segment, offset uint64) int { return cmp.Compare(s.offset, offset) })
		s.data = bytes.Clone(s.data)
		a.waiting = slices.Insert(a.waiting, i, s)
		a.buffered += len(s.data) + segmentCost
		return
	}
	a.deliverNew(s, deliver)
	for len(a.waiting) > 0 && a.waiting[0].offset <= a.next {
		first := a.waiting[0]
		a.waiting[0], a.waiting = segment{}, a.waiting[1:]
		a.buffered -= len(first.data) + segmentCost
		// Bytes behind a hole are of no use before it is filled.
		if first.at.Time < s.at.Time {
			first.at = s.at
		}
		a.deliverNew(first, deliver)
	}
}

func (a *assembler) deliverNew(s segment, deliver func([]byte, stream.Stamp)) {
	if seen := a.next - s.offset; seen < uint64(len(s.data)) {
		a.next = s.offset + uint64(len(s.data))
		deliver(s.data[seen:], s.at)
	}
}
