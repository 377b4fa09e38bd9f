package quic

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"retrylint/pcap/internal/http3"
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const (
	// The most bytes that wait behind holes, on one stream and on all.
	maxBufferedPerStream = 4 << 20
	maxBuffered          = 16 << 20

	maxOpenStreams = 100_000
	// maxOvertaken is how many streams' first packets may come after a later one's.
	maxOvertaken = 1024
	// idStep is the distance between the ids of streams of one type.
	idStep = 4

	always = timeline.Instant(math.MaxInt64)
)

type streamKey struct {
	from stream.Side
	id   uint64
}

// A half is what one side sends on a stream.
type half struct {
	assembler
	// size is known once the stream has ended.
	size  uint64
	ended bool
}

// streams hands a connection's streams to HTTP/3.
type streams struct {
	conn *stream.Conn
	http *http3.Connection
	// buffered is shared by all connections.
	buffered *int

	open map[streamKey]*half
	// unopened is the next id, less its type bits, for each sender and type.
	// A stream below it that is not open is over: its packets are repeats.
	unopened  [2][idStep]uint64
	overLimit bool
}

// half returns nil for a stream that is over.
func (s *streams) half(key streamKey, at stream.Stamp) *half {
	next, index := &s.unopened[key.from][key.id%idStep], key.id/idStep
	if index >= *next && len(s.open) >= maxOpenStreams {
		if !s.overLimit {
			s.conn.Note(timeline.OverLimit, "a QUIC connection had more than 100,000 open streams", at)
		}
		s.overLimit = true
		return nil
	}
	for *next = max(*next, index-min(index, maxOvertaken)); *next <= index; *next++ {
		s.open[streamKey{key.from, *next*idStep + key.id%idStep}] = new(half)
	}
	return s.open[key]
}

func (s *streams) data(key streamKey, piece segment, fin bool) {
	h := s.half(key, piece.at)
	if h == nil {
		return
	}
	if fin {
		h.size, h.ended = piece.offset+uint64(len(piece.data)), true
	}
	s.add(key, h, piece)
	if h.buffered > maxBufferedPerStream || *s.buffered > maxBuffered {
		s.skip(key, h, always)
	}
}

func (s *streams) add(key streamKey, h *half, piece segment) {
	*s.buffered -= h.buffered
	h.add(piece, func(data []byte, at stream.Stamp) { s.http.Data(key.from, key.id, data, at) })
	*s.buffered += h.buffered
	if h.ended && h.next >= h.size && len(h.waiting) == 0 {
		delete(s.open, key)
		s.http.End(key.from, key.id, piece.at)
	}
}

// skip declares lost the holes of a stream that were seen before a time.
func (s *streams) skip(key streamKey, h *half, before timeline.Instant) {
	for len(h.waiting) > 0 && h.waiting[0].at.Time < before {
		first := h.waiting[0]
		s.http.Gap(key.from, key.id, int(min(first.offset-h.next, math.MaxInt32)), first.at)
		h.next = first.offset
		s.add(key, h, segment{offset: first.offset, at: first.at})
	}
}

func (s *streams) skipHoles(before timeline.Instant) {
	if *s.buffered == 0 {
		return
	}
	// One-way streams go first, as they hold the tables that the others need.
	for _, key := range slices.SortedFunc(maps.Keys(s.open), func(a, b streamKey) int {
		return cmp.Or(cmp.Compare(b.id&2, a.id&2), cmp.Compare(a.id, b.id), cmp.Compare(a.from, b.from))
	}) {
		s.skip(key, s.open[key], before)
	}
}

func (s *streams) reset(key streamKey, code, size uint64, at stream.Stamp) {
	h := s.half(key, at)
	if h == nil {
		return
	}
	// Unseen bytes may have been a response, which the reset would not undo.
	h.ended = false
	s.add(key, h, segment{offset: size, at: at})
	s.skip(key, h, always)
	delete(s.open, key)
	s.http.Reset(key.from, key.id, code, at)
}

func (s *streams) stopSending(from stream.Side, id, code uint64, at stream.Stamp) {
	key := streamKey{from.Peer(), id}
	if h := s.open[key]; h != nil {
		s.skip(key, h, always)
	}
	s.http.StopSending(from, id, code, at)
}

func (s *streams) close(from stream.Side, missed timeline.Instant, at stream.Stamp) {
	s.skipHoles(always)
	s.http.Close(from, missed, at)
}

func (s *streams) flush(at stream.Stamp) {
	s.skipHoles(always)
	s.http.Flush(at)
	for key, h := range s.open {
		if key.from == stream.Client && key.id%idStep == 0 && h.next == 0 {
			s.conn.Note(timeline.Gap, "", at)
			s.conn.LoseRequests(1)
		}
	}
	s.open, s.http = nil, nil
}
