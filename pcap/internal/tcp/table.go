// Package tcp turns segments into the ordered bytes of each connection.
//
// It keeps cause and effect in order too: a segment is delivered only after the
// bytes that it acknowledges, or after a gap in their place. So a response
// never comes before its request, however the capture shuffled them.
package tcp

import (
	"bytes"
	"hash/maphash"
	"time"

	"retrylint/pcap/internal/link"
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const (
	// maxOpen is how many connections are followed at once.
	maxOpen = 1 << 17
	// maxClosed is how many finished connections are remembered, so that a late
	// copy of a packet is not taken for a new request.
	maxClosed = 1 << 13
	// maxIdle is how long a connection is remembered after its last packet.
	maxIdle = 2 * time.Hour
)

// A key names a connection whichever way a packet travels. It is a seeded hash,
// at a fifth of the size of the addresses.
type key uint64

var keySeed = maphash.MakeSeed()

func keyOf(packet *link.Packet) (k key, fromLow bool) {
	low, high := &packet.Src, &packet.Dst
	if fromLow = low.Port < high.Port || low.Port == high.Port && bytes.Compare(low.IP[:], high.IP[:]) < 0; !fromLow {
		low, high = high, low
	}
	return key(maphash.Comparable(keySeed, [2]link.Endpoint{*low, *high})), fromLow
}

// A Table follows the TCP connections of one input.
type Table struct {
	capture *stream.Capture
	opener  stream.Opener

	flows map[key]*flow
	// open is in order of last use, closed in order of closing.
	open, closed flowList
	stalled      stalls
	recentSYNs   recentSYNs
	refusals     refusals
	lastID       uint64
	now          stream.Stamp
}

// NewTable returns a table that gives each connection's bytes to a handler
// from the opener.
func NewTable(capture *stream.Capture, opener stream.Opener) *Table {
	return &Table{capture: capture, opener: opener, flows: map[key]*flow{}}
}

// Add takes the next segment of the capture. It keeps no reference to it.
func (t *Table) Add(packet *link.Packet, at stream.Stamp) {
	t.now = at
	k, fromLow := keyOf(packet)
	f := t.open.newest
	if f == nil || f.key != k {
		f = t.flows[k]
	}
	isRepeat := f != nil && f.refused && sequence(packet.Seq)+1 == f.halves[stream.Client].first
	if f != nil && f.isSupersededBy(packet, f.side(fromLow), at) {
		t.forget(f)
		f = nil
	}
	if f == nil {
		if f = t.start(k, fromLow, packet); f == nil {
			return
		}
		f.isRepeat = isRepeat
	}
	if !f.closed {
		f.lastSeen = at.Time
		t.open.moveToNewest(f)
		t.receive(f, f.side(fromLow), packet)
	}
	t.expireStalls()
}

// Open returns the number of open connections.
func (t *Table) Open() int { return t.open.length }

// Holders returns the connections that have something buffered.
func (t *Table) Holders() (holders []stream.Holder) {
	for next := t.open.oldest; next != nil; next = next.newer {
		f := next
		if f.handler == nil {
			continue
		}
		if size := f.handler.Buffered(); size > 0 {
			holders = append(holders, stream.Holder{Conn: f.conn, Size: size, LastSeen: f.lastSeen, Drop: func() { t.forget(f) }})
		}
	}
	return holders
}

// ExpireRefusals reports the refused connections that had no fallback by a time.
func (t *Table) ExpireRefusals(now timeline.Instant) { t.refusals.expire(now) }

// Flush ends every connection, at the end of the capture.
func (t *Table) Flush(at stream.Stamp) {
	t.now = at
	for t.open.oldest != nil {
		t.close(t.open.oldest)
	}
	t.refusals.expire(timeline.Forever)
}

func (t *Table) start(k key, fromLow bool, packet *link.Packet) *flow {
	if packet.RST {
		return nil
	}
	t.makeRoom()
	t.lastID++
	// Without a handshake the lower port is probably the server's. The layer
	// above corrects that from the bytes.
	f := &flow{key: k, clientIsLow: packet.SYN && fromLow != packet.ACK}
	ends := [2]link.Endpoint{packet.Src, packet.Dst}
	if f.side(fromLow) == stream.Server {
		ends[0], ends[1] = ends[1], ends[0]
	}
	f.conn = &stream.Conn{Capture: t.capture, ID: t.lastID, Ends: ends}
	f.isEcho = packet.SYN && !packet.ACK && t.recentSYNs.isEcho(packet, t.now.Time)
	if packet.SYN && !packet.ACK && !f.isEcho {
		t.refusals.opened(f.conn)
	}
	t.flows[k] = f
	t.open.push(f)
	return f
}

func (t *Table) makeRoom() {
	// A single wild timestamp must not make every connection look idle.
	now := min(t.now.Time, t.capture.Now)
	for t.open.oldest != nil && now.Sub(t.open.oldest.lastSeen) > maxIdle {
		t.forget(t.open.oldest)
	}
	if t.open.length < maxOpen {
		return
	}
	quietest := t.open.oldest
	if quietest.handler != nil {
		t.capture.Sink.Note(timeline.Note{
			Kind: timeline.OverLimit, Detail: "too many open connections, so the quietest were dropped",
			At: t.now.Time, Origin: timeline.Origin{File: t.capture.File, Packet: t.now.Packet},
		})
	}
	t.forget(quietest)
}

// close makes the last call of a connection's handler.
func (t *Table) close(f *flow) {
	if f.closed {
		return
	}
	f.closed = true
	t.skipAllHoles(f)
	if f.handler != nil {
		f.handler.Flush(t.now)
	}
	f.handler, f.conn = nil, nil
	t.open.remove(f)
	t.closed.push(f)
	if t.closed.length > maxClosed {
		t.forget(t.closed.oldest)
	}
}

func (t *Table) forget(f *flow) {
	t.close(f)
	t.closed.remove(f)
	delete(t.flows, f.key)
}
