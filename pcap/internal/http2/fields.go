package http2

import (
	"golang.org/x/net/http2"

	"retrylint/pcap/internal/hpack"
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const (
	prioritySize   = 5
	promisedIDSize = 4
)

// holdHorizon keeps the capture's horizon behind a request whose head has
// begun to arrive.
func (d *direction) holdHorizon() {
	var began timeline.Instant
	switch {
	case d.from != stream.Client || d.dead:
	case d.inBlock:
		began = d.block.began.Time
	case d.headerSize == frameHeaderSize && d.frame.carriesFields():
		began = d.frame.began.Time
	}
	if d.held != 0 {
		d.conn.Release(d.held)
	}
	if d.held = began; began != 0 {
		d.conn.Hold(began)
	}
}

// endFieldFrame reads the field block if this frame is its last.
func (d *direction) endFieldFrame(at stream.Stamp) {
	if !d.inBlock {
		d.block = d.frame
	}
	if d.inBlock = !d.frame.flags.Has(http2.FlagHeadersEndHeaders); d.inBlock {
		return
	}
	// A promise changes the table, but the client did not send its request.
	switch err := d.decodeBlock(); {
	case err != nil:
		d.malformed(at)
	case d.head.TooLarge():
		d.headTooLarge(at)
	case d.block.kind == http2.FrameHeaders:
		d.deliverHead(at)
	}
	d.conn.Headers.Reset()
}

func (d *direction) decodeBlock() error {
	if d.fields == nil {
		d.fields = hpack.NewDecoder()
	}
	prefix := 0
	if d.block.kind == http2.FramePushPromise {
		prefix = promisedIDSize
	} else if d.block.flags.Has(http2.FlagHeadersPriority) {
		prefix = prioritySize
	}
	if prefix > len(d.payload) {
		return http2.ConnectionError(http2.ErrCodeFrameSize)
	}
	d.head.Start(&d.conn.Headers)
	return d.fields.Decode(d.payload[prefix:], d.head.Add)
}

func (d *direction) deliverHead(at stream.Stamp) {
	id := d.block.id
	if d.from == stream.Client {
		at, d.lastRequest = d.block.began, max(d.lastRequest, id)
	} else if id%2 == 1 && id > d.lastRequest && d.head.IsFinalResponse() {
		d.conn.Note(timeline.OrphanResponse, "", at)
	}
	d.streams.Head(d.from, id, &d.head, at)
	if d.block.flags.Has(http2.FlagHeadersEndStream) {
		d.streams.End(d.from, id, at)
	}
}
