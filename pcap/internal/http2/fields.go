package http2

import (
	"cmp"
	"encoding/binary"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"retrylint/pcap/internal/multiplex"
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const (
	initialTableSize = 4096
	// maxTableSize stands in for the peer's SETTINGS, which may have been
	// missed. Browsers allow 64 KB.
	maxTableSize = 1 << 20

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
		d.fields = hpack.NewDecoder(initialTableSize, func(f hpack.HeaderField) { d.head.Add(f.Name, f.Value) })
		d.fields.SetAllowedMaxDynamicTableSize(maxTableSize)
		d.fields.SetMaxStringLength(multiplex.MaxHead)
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
	// A block may begin with two changes of the table's size (RFC 7541, 4.2), but
	// the decoder takes only one in each.
	block := d.payload[prefix:]
	first := sizeUpdateLength(block)
	return cmp.Or(d.decode(block[:first]), d.decode(block[first:]))
}

func (d *direction) decode(block []byte) error {
	if _, err := d.fields.Write(block); err != nil {
		return err
	}
	return d.fields.Close()
}

// sizeUpdateLength returns 0 unless the block begins with a change of size.
func sizeUpdateLength(block []byte) int {
	const update, longUpdate = 0b001_00000, 0b001_11111
	switch {
	case len(block) == 0 || block[0] < update || block[0] > longUpdate:
		return 0
	case block[0] < longUpdate:
		return 1
	}
	_, n := binary.Uvarint(block[1:])
	return 1 + max(n, 0)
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
