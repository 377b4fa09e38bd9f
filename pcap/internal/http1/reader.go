package http1

import (
	"bytes"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// maxHead is the longest head, chunk line or trailer section that is read.
const maxHead = 1 << 20

// A state is what a side's next byte is a part of.
type state uint8

const (
	inHead state = iota
	// seeking has lost its place, and waits for a packet that starts a message.
	seeking
	inSizedBody
	inBodyUntilClose
	inChunkSize
	inChunk
	inChunkEnd
	inTrailer
)

// A reader is the parsing state of one side.
type reader struct {
	side  stream.Side
	state state
	// guessing says that the head being read was found by seeking.
	guessing bool
	// remaining is what is left of a sized body or a chunk.
	remaining int64
	// partial is the start of a head or line that goes on in a later packet.
	partial *partial
	// message is the exchange whose body is being recorded, if any.
	message *pending
	body    *timeline.BodyRecorder
	// last is when the side's latest bytes came.
	last timeline.Instant
}

type partial struct {
	data  []byte
	began stream.Stamp
}

func (p *partial) size() int {
	if p == nil {
		return 0
	}
	return cap(p.data)
}

func (r *reader) inBody() bool { return r.state >= inSizedBody }

// read consumes one element from data, and returns the rest.
func (c *connection) read(r *reader, data []byte, at stream.Stamp) []byte {
	switch r.state {
	case seeking:
		if !mayStart(r.side, data) {
			return nil
		}
		r.state, r.guessing = inHead, true
		return data
	case inHead:
		return c.readHead(r, data, at)
	case inSizedBody, inChunk:
		n := min(int64(len(data)), r.remaining)
		r.record(data[:n])
		c.advance(r, n, at)
		return data[n:]
	case inBodyUntilClose:
		r.record(data)
		return nil
	case inTrailer:
		return c.readTrailer(r, data, at)
	default:
		return c.readChunkLine(r, data, at)
	}
}

func (r *reader) record(piece []byte) {
	if r.message != nil {
		_, _ = r.body.Write(piece)
	}
}

func (c *connection) advance(r *reader, n int64, at stream.Stamp) {
	switch r.remaining -= n; {
	case r.remaining > 0:
	case r.state == inChunk:
		r.state = inChunkEnd
	default:
		c.endMessage(r, at)
	}
}

// gather joins data to what came before it. It reports false while the new
// bytes complete none of the endings, so that slow input is not parsed over
// and over.
func (c *connection) gather(r *reader, data []byte, at stream.Stamp, endings ...string) (joined []byte, began stream.Stamp, ready bool) {
	p := r.partial
	if p == nil {
		return data, at, true
	}
	overlap := max(len(p.data)-len("\n\r"), 0)
	p.data = append(p.data, data...)
	for _, ending := range endings {
		ready = ready || bytes.Contains(p.data[overlap:], []byte(ending))
	}
	return p.data, p.began, ready
}

// await keeps an unfinished element until more of it comes.
func (c *connection) await(r *reader, joined []byte, at stream.Stamp) {
	if len(joined) > maxHead {
		c.conn.Note(timeline.OverLimit, "an HTTP/1 head over 1 MiB", at)
		c.loseTrack(r, at)
	} else if r.partial == nil {
		r.partial = &partial{bytes.Clone(joined), at}
		c.conn.Hold(at.Time)
	}
}

func (c *connection) dropPartial(r *reader) {
	if r.partial != nil {
		c.conn.Release(r.partial.began.Time)
		r.partial = nil
	}
}

func (c *connection) readHead(r *reader, data []byte, at stream.Stamp) []byte {
	if r.partial == nil && (data[0] == '\r' || data[0] == '\n') {
		return data[1:]
	}
	if r.guessing && r.partial != nil && len(r.partial.data) < maxMethod && DetectRequest(data) {
		// The guess was the end of a body.
		c.dropPartial(r)
	}
	joined, began, ready := c.gather(r, data, at, "\n\r\n", "\n\n")
	if !ready {
		c.await(r, joined, at)
		return nil
	}
	var h head
	line, rest, complete := cutLine(joined)
	if complete && !h.parseStartLine(r.side, line) {
		return c.rejectHead(r, joined, data, at)
	}
	if complete {
		rest, complete = h.parseFields(rest, &c.conn.Headers)
	}
	if !complete {
		c.await(r, joined, at)
		return nil
	}
	c.dropPartial(r)
	r.guessing = false
	if r.side == stream.Client {
		c.beginRequest(&h, began, at)
	} else {
		c.beginResponse(&h, began, at)
	}
	return rest
}

func (h *head) parseStartLine(from stream.Side, line []byte) (ok bool) {
	if from == stream.Client {
		h.method, h.target, ok = parseRequestLine(line)
	} else {
		h.status, ok = parseStatus(line)
	}
	return ok
}

// rejectHead returns the latest packet for a second look if the bytes before
// it were the trouble.
func (c *connection) rejectHead(r *reader, joined, latest []byte, at stream.Stamp) []byte {
	if r.guessing {
		c.dropPartial(r)
		r.state = seeking
	} else {
		c.malformed(r, at)
	}
	if len(joined) > len(latest) {
		return latest
	}
	return nil
}

func (c *connection) readChunkLine(r *reader, data []byte, at stream.Stamp) []byte {
	joined, _, ready := c.gather(r, data, at, "\n")
	if !ready || bytes.IndexByte(data, '\n') < 0 {
		c.await(r, joined, at)
		return nil
	}
	line, rest, _ := cutLine(joined)
	c.dropPartial(r)
	if r.state == inChunkEnd && len(line) == 0 {
		r.state = inChunkSize
		return rest
	}
	digits, _, _ := bytes.Cut(line, []byte(";"))
	size, ok := parseNumber(bytes.TrimSpace(digits), 16)
	switch {
	case !ok || r.state == inChunkEnd:
		c.malformed(r, at)
		return nil
	case size == 0:
		r.state = inTrailer
	default:
		r.state, r.remaining = inChunk, size
	}
	return rest
}

func (c *connection) readTrailer(r *reader, data []byte, at stream.Stamp) []byte {
	joined, _, ready := c.gather(r, data, at, "\n\r\n", "\n\n")
	var trailer head
	var rest []byte
	if ready || bytes.HasPrefix(joined, []byte("\r\n")) {
		rest, ready = trailer.parseFields(joined, &c.conn.Headers)
	}
	if !ready {
		c.await(r, joined, at)
		return nil
	}
	c.dropPartial(r)
	if r.side == stream.Server && r.message != nil {
		r.message.exchange.Response.Trailer = trailer.header
	}
	c.endMessage(r, at)
	return rest
}

// beginBody reads the body that a head announces, in the state given for one
// that announces none.
func (c *connection) beginBody(r *reader, h *head, unannounced state, at stream.Stamp) {
	switch {
	case h.chunked:
		r.state = inChunkSize
	case h.badLength:
		r.state = inSizedBody
		c.malformed(r, at)
	case h.length > 0 && !h.transferCoded:
		r.state, r.remaining = inSizedBody, h.length
	case h.length == 0 && !h.transferCoded, unannounced == inHead:
		c.endMessage(r, at)
	default:
		r.state = unannounced
	}
}
