package http2

import (
	"encoding/binary"

	"golang.org/x/net/http2"

	"retrylint/pcap/internal/hpack"
	"retrylint/pcap/internal/multiplex"
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const (
	frameHeaderSize = 9
	streamIDMask    = 1<<31 - 1
	// maxIdleBuffer is the most that a side keeps between frames.
	maxIdleBuffer = 4096
)

// A frame is the one being read.
type frame struct {
	kind  http2.FrameType
	flags http2.Flags
	id    uint64
	began stream.Stamp
	// remaining counts the bytes to come, of which the last are padding.
	remaining, padding int
	// awaitsPadLength says that the next byte is the length of the padding.
	awaitsPadLength bool
}

// A direction reads one side's frames as their bytes come. Only the frames
// that matter are buffered, and DATA never is.
type direction struct {
	*connection
	from stream.Side
	// preface is the part of the client's preface that is still to come.
	preface string
	dead    bool

	header     [frameHeaderSize]byte
	headerSize int
	frame      frame
	payload    []byte

	// block is the frame that began a field block that awaits CONTINUATION.
	block   frame
	inBlock bool
	fields  *hpack.Decoder
	// held is when a request began that is still being read, or zero.
	held timeline.Instant
}

func (d *direction) read(data []byte, at stream.Stamp) {
	for len(data) > 0 && !d.dead {
		switch {
		case d.preface != "":
			data = d.readPreface(data, at)
		case d.headerSize < frameHeaderSize:
			data = d.readHeader(data, at)
		default:
			data = d.readPayload(data, at)
		}
		d.endFrameIfWhole(at)
	}
	d.holdHorizon()
}

func (d *direction) readPreface(data []byte, at stream.Stamp) []byte {
	n := min(len(data), len(d.preface))
	if string(data[:n]) != d.preface[:n] {
		d.malformed(at)
	}
	d.preface = d.preface[n:]
	return data[n:]
}

func (d *direction) readHeader(data []byte, at stream.Stamp) []byte {
	if d.headerSize == 0 {
		d.frame = frame{began: at}
	}
	n := copy(d.header[d.headerSize:], data)
	if d.headerSize += n; d.headerSize == frameHeaderSize {
		d.beginFrame(at)
	}
	return data[n:]
}

func (f *frame) parseHeader(header []byte) {
	f.remaining = int(binary.BigEndian.Uint32(header) >> 8)
	f.kind, f.flags = http2.FrameType(header[3]), http2.Flags(header[4])
	f.id = uint64(binary.BigEndian.Uint32(header[5:]) & streamIDMask)
	paddable := f.kind == http2.FrameData || f.kind == http2.FrameHeaders || f.kind == http2.FramePushPromise
	f.awaitsPadLength = paddable && f.flags.Has(http2.FlagDataPadded)
}

func (d *direction) beginFrame(at stream.Stamp) {
	f := &d.frame
	f.parseHeader(d.header[:])
	switch {
	case d.inBlock != (f.kind == http2.FrameContinuation), d.inBlock && f.id != d.block.id:
		d.malformed(at)
	case f.buffered() && len(d.payload)+f.remaining > multiplex.MaxHead:
		d.headTooLarge(at)
	}
}

// buffered reports whether the frame is read only once it is whole.
func (f *frame) buffered() bool {
	return f.carriesFields() || f.kind == http2.FrameRSTStream || f.kind == http2.FrameGoAway
}

func (f *frame) carriesFields() bool {
	return f.kind == http2.FrameHeaders || f.kind == http2.FramePushPromise || f.kind == http2.FrameContinuation
}

func (d *direction) readPayload(data []byte, at stream.Stamp) []byte {
	f := &d.frame
	if f.awaitsPadLength {
		f.padding, f.awaitsPadLength = int(data[0]), false
		if f.remaining--; f.padding > f.remaining {
			d.malformed(at)
		}
		return data[1:]
	}
	n := min(len(data), f.remaining)
	switch content := data[:f.take(n)]; {
	case f.kind == http2.FrameData:
		d.streams.Data(d.from, f.id, content, at)
	case f.buffered():
		d.payload = append(d.payload, content...)
	}
	return data[n:]
}

// take moves n bytes on, and returns how many of them are not padding.
func (f *frame) take(n int) int {
	content := min(n, max(f.remaining-f.padding, 0))
	f.remaining -= n
	return content
}

// lose survives a gap inside a DATA frame. Any other may have changed the
// HPACK table, after which every field would be a guess.
func (d *direction) lose(n int, at stream.Stamp) {
	f := &d.frame
	if d.dead || n == 0 || d.headerSize < frameHeaderSize || f.kind != http2.FrameData || f.awaitsPadLength || n > f.remaining {
		d.conn.LoseRequests(0)
		if d.from == stream.Client {
			d.clientUnread += int64(max(n, 1))
		}
		d.giveUp(timeline.Gap, "the rest of an HTTP/2 connection depends on the lost bytes", at)
	}
	if !d.dead {
		d.streams.Lose(d.from, f.id, f.take(n), at)
		d.endFrameIfWhole(at)
	}
}

func (d *direction) endFrameIfWhole(at stream.Stamp) {
	f := &d.frame
	if d.dead || d.headerSize < frameHeaderSize || f.remaining > 0 {
		return
	}
	d.headerSize = 0
	switch {
	case f.kind == http2.FrameData && f.flags.Has(http2.FlagDataEndStream):
		d.streams.End(d.from, f.id, at)
	case f.carriesFields():
		d.endFieldFrame(at)
	case f.kind == http2.FrameRSTStream && len(d.payload) == 4:
		d.streams.Abort(f.id, d.resetOutcome(http2.ErrCode(binary.BigEndian.Uint32(d.payload))), at)
	case f.kind == http2.FrameGoAway && len(d.payload) >= 8 && d.from == stream.Server:
		lastProcessed := uint64(binary.BigEndian.Uint32(d.payload) & streamIDMask)
		d.streams.Refuse(lastProcessed+1, at)
	}
	if !d.inBlock {
		if d.payload = d.payload[:0]; cap(d.payload) > maxIdleBuffer {
			d.payload = nil
		}
	}
}

func (d *direction) resetOutcome(code http2.ErrCode) timeline.Outcome {
	switch {
	case d.from == stream.Client:
		return timeline.Cancelled
	case code == http2.ErrCodeRefusedStream, code == http2.ErrCodeHTTP11Required:
		return timeline.Refused
	}
	return timeline.Dropped
}

func (d *direction) malformed(at stream.Stamp) {
	d.giveUp(timeline.Undecoded, "malformed HTTP/2", at)
}

func (d *direction) headTooLarge(at stream.Stamp) {
	d.giveUp(timeline.OverLimit, multiplex.HeadTooLarge, at)
}

// giveUp stops reading this side. The other has a table of its own, so it
// still yields the requests, or the answers to those already read.
func (d *direction) giveUp(kind timeline.NoteKind, detail string, at stream.Stamp) {
	if d.dead {
		return
	}
	if !d.gaveUp {
		d.conn.Note(kind, detail, at)
	}
	d.dead, d.gaveUp, d.payload, d.fields = true, true, nil, nil
	if d.from == stream.Client {
		d.holdHorizon()
		d.streams.CutRequests(at)
	} else {
		d.streams.CutResponses(timeline.Lost, at)
	}
}
