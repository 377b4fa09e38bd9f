package http3

import (
	"github.com/quic-go/quic-go/quicvarint"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// The types of the one-way streams that matter.
const (
	controlStream = 0
	encoderStream = 2
)

const (
	maxTableCapacitySetting = 1
	maxControlPayload       = 4096
)

// A oneWayStream carries a side's settings or its changes to the QPACK table.
type oneWayStream struct {
	*Connection
	from  stream.Side
	kind  uint64
	typed bool
	dead  bool

	frames  framer
	payload []byte
}

func (c *Connection) oneWayStream(from stream.Side, id uint64) *oneWayStream {
	if c.oneWay[id] == nil {
		c.oneWay[id] = &oneWayStream{Connection: c, from: from}
	}
	return c.oneWay[id]
}

func (s *oneWayStream) read(data []byte, at stream.Stamp) {
	if !s.typed {
		data, s.kind, s.typed = s.frames.number.read(data)
	}
	switch {
	case s.dead || !s.typed:
	case s.kind == controlStream:
		s.readControl(data, at)
	case s.kind == encoderStream:
		if s.dead = s.tables[s.from].Update(data) != nil; s.dead {
			s.conn.Note(timeline.Undecoded, malformed, at)
		}
		s.resumeBlocked()
	}
}

// lose stops reading the stream. The requests that this blocks are noted.
func (s *oneWayStream) lose() {
	if s.kind == encoderStream {
		s.tables[s.from].Freeze()
	}
	s.dead = true
}

func (s *oneWayStream) readControl(data []byte, at stream.Stamp) {
	for len(data) > 0 {
		piece, rest, last := s.frames.next(data)
		data = rest
		s.payload = append(s.payload, piece[:min(len(piece), maxControlPayload-len(s.payload))]...)
		if last {
			s.controlFrame(at)
			s.payload = nil
		}
	}
}

func (s *oneWayStream) controlFrame(at stream.Stamp) {
	numbers := parseNumbers(s.payload)
	switch {
	case s.frames.kind == settingsFrame:
		for ; len(numbers) >= 2; numbers = numbers[2:] {
			if numbers[0] == maxTableCapacitySetting {
				s.tables[s.from.Peer()].SetMaxCapacity(numbers[1])
			}
		}
		s.resumeBlocked()
	case s.frames.kind == goAwayFrame && s.from == stream.Server && len(numbers) == 1:
		s.streams.Refuse(numbers[0], at)
	}
}

func parseNumbers(payload []byte) (numbers []uint64) {
	for {
		number, size, err := quicvarint.Parse(payload)
		if err != nil {
			return numbers
		}
		numbers, payload = append(numbers, number), payload[size:]
	}
}
