package http3

import "github.com/quic-go/quic-go/quicvarint"

// The types of the frames that matter.
const (
	dataFrame     = 0
	headersFrame  = 1
	settingsFrame = 4
	goAwayFrame   = 7
)

// A varint gathers a QUIC integer whose bytes may come in pieces.
type varint struct {
	bytes [8]byte
	size  int
}

// read returns the unused data, and the value once it is whole.
func (v *varint) read(data []byte) (rest []byte, value uint64, whole bool) {
	before := v.size
	v.size += copy(v.bytes[before:], data)
	value, size, err := quicvarint.Parse(v.bytes[:v.size])
	if err != nil {
		return nil, 0, false
	}
	v.size = 0
	return data[size-before:], value, true
}

// A framer follows the frames of one stream.
type framer struct {
	number    varint
	stage     frameStage
	kind      uint64
	remaining uint64
}

type frameStage uint8

const (
	inType frameStage = iota
	inLength
	inPayload
)

// next consumes a part of a frame's header or a piece of its payload. The
// piece belongs to a frame of f.kind, and last says that it ends that frame.
func (f *framer) next(data []byte) (piece, rest []byte, last bool) {
	if f.stage == inPayload {
		n := min(uint64(len(data)), f.remaining)
		return data[:n], data[n:], f.advance(n)
	}
	rest, value, whole := f.number.read(data)
	switch {
	case !whole:
	case f.stage == inType:
		f.kind, f.stage = value, inLength
	default:
		f.remaining, f.stage = value, inPayload
		last = f.advance(0)
	}
	return nil, rest, last
}

// advance moves through the payload, and reports whether it is at its end.
func (f *framer) advance(n uint64) bool {
	if f.remaining -= n; f.remaining == 0 {
		f.stage = inType
	}
	return f.remaining == 0
}
