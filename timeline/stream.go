package timeline

import (
	"encoding/binary"
	"time"
)

// StreamWatch is how long after its head a reader waits for a stream or socket
// to end. One that lasts longer did not end early.
const StreamWatch = 5 * time.Second

// A StreamEnd says what became of a body that was planned as a stream.
// Exchange.Finished is when.
type StreamEnd uint8

const (
	// NotWatched is any other body.
	NotWatched StreamEnd = iota
	// StillOpen outlasted StreamWatch or the input.
	StillOpen
	// EndedByServer includes a connection that broke.
	EndedByServer
	// EndedByClient means that the client hung up first.
	EndedByClient
	// EndUnrecorded is from an input that tells of the opening alone.
	EndUnrecorded
)

// A Socket follows the frames of a WebSocket (RFC 6455, section 5.2), to learn
// how much the server said and who closed it. The zero value is ready for use.
type Socket struct{ client, server frames }

// FromClient takes the client's next bytes, and reports whether they close the socket.
func (s *Socket) FromClient(data []byte) (closes bool) { return s.client.read(data) }

// FromServer is FromClient for the other side.
func (s *Socket) FromServer(data []byte) (closes bool) { return s.server.read(data) }

// Lose says that bytes are missing, after which frames cannot be found.
func (s *Socket) Lose() { s.client.lost, s.server.lost = true, true }

// Body returns the server's messages so far, of which only the size is kept.
func (s *Socket) Body() Body {
	return Body{Size: s.server.size, Cut: s.server.size > 0, Missing: s.server.lost}
}

// frames is one direction of a socket.
type frames struct {
	head     [maxFrameHead]byte
	headSize uint8
	lost     bool
	// remaining is what is left of the current frame, and size the sum of all data frames.
	remaining, size int64
}

const (
	maxFrameHead = 14
	opcodeClose  = 8
	// maxFrame keeps sums of nonsense lengths from overflowing.
	maxFrame = 1 << 40
)

func (f *frames) read(data []byte) (closes bool) {
	for len(data) > 0 && !f.lost {
		if f.remaining > 0 {
			n := min(f.remaining, int64(len(data)))
			f.remaining, data = f.remaining-n, data[n:]
			continue
		}
		f.head[f.headSize], data = data[0], data[1:]
		f.headSize++
		length, complete := frameLength(f.head[:f.headSize])
		if !complete {
			continue
		}
		f.headSize, f.remaining = 0, length
		switch opcode := f.head[0] & 0x0f; {
		case opcode == opcodeClose:
			closes = true
		case opcode < opcodeClose:
			f.size += length
		}
	}
	return closes
}

func frameLength(head []byte) (length int64, complete bool) {
	const masked, maskSize, in16Bits, in64Bits = 0x80, 4, 126, 127
	if len(head) < 2 {
		return 0, false
	}
	short, rest := head[1]&^masked, len(head)-2
	if head[1]&masked != 0 {
		rest -= maskSize
	}
	switch {
	case short == in16Bits && rest == 2:
		return int64(binary.BigEndian.Uint16(head[2:])), true
	case short == in64Bits && rest == 8:
		return int64(min(binary.BigEndian.Uint64(head[2:]), maxFrame)), true
	}
	return int64(short), short < in16Bits && rest == 0
}
