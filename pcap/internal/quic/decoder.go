// Package quic decrypts captured QUIC with the secrets of a key log, and puts
// its streams back in order for HTTP/3.
package quic

import (
	"bytes"
	"net/netip"
	"slices"
	"time"

	"retrylint/pcap/internal/keylog"
	"retrylint/pcap/internal/keywait"
	"retrylint/pcap/internal/link"
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const (
	maxConnections = 4096
	idleTimeout    = 10 * time.Minute
	// sweepInterval is also how long a hole in a stream awaits a retransmission
	// at least, and how long a closed connection absorbs stray packets.
	sweepInterval = 5 * time.Second

	httpsPort = 443
	// firstConnectionID keeps the ids apart from those of TCP connections.
	firstConnectionID = 1 << 62
)

// A Decoder reads the QUIC connections of one capture.
type Decoder struct {
	capture *stream.Capture
	log     *keylog.Log
	live    bool
	waiting keywait.Room[arrival]

	routes      router
	connections []*connection
	opened      uint64
	swept       timeline.Instant
	// buffered is the bytes that wait behind holes, on all connections.
	buffered int
}

// NewDecoder returns a decoder. When live, it looks in the key log's files
// again whenever a secret is missing.
func NewDecoder(capture *stream.Capture, log *keylog.Log, live bool) *Decoder {
	return &Decoder{capture: capture, log: log, live: live, routes: router{routes: map[route]*connection{}}}
}

// Datagram takes any UDP payload, and ignores those that are not QUIC.
func (d *Decoder) Datagram(src, dst netip.AddrPort, payload []byte, at stream.Stamp) {
	var previous packet
	for len(payload) > 0 && payload[0]&longHeaderBit != 0 {
		p, rest, ok := parseLong(payload)
		if !ok {
			return
		}
		d.long(src, dst, p, at)
		previous, payload = p, rest
	}
	// Some senders pad a datagram with zeros after its packets.
	if len(payload) > sampleSize && bytes.HasPrefix(payload[1:], previous.destination) && !allZero(payload[:sampleSize]) {
		d.short(src, dst, payload, at)
	}
}

func allZero(b []byte) bool { return len(bytes.TrimLeft(b, "\x00")) == 0 }

func (d *Decoder) long(src, dst netip.AddrPort, p packet, at stream.Stamp) {
	c, from := d.routes.byID(src, dst, p.destination)
	if c == nil && p.kind == initialPacket && isFirstFlight(p) {
		c, from = d.open(src, dst, at), stream.Client
		c.conn.Opened, c.firstID = at.Time, bytes.Clone(p.destination)
		d.routes.add(c, stream.Client, p.destination)
	}
	if c == nil {
		c, from = d.routes.byAddress(src, dst)
	}
	if c == nil && p.kind == handshakePacket {
		// The lower port is probably the server's.
		if dst.Port() <= src.Port() {
			c, from = d.join(src, dst, at), stream.Client
		} else {
			c, from = d.join(dst, src, at), stream.Server
		}
	}
	if c != nil {
		c.receive(from, p, at)
	}
}

// isFirstFlight reports whether an Initial packet opens with the keys of its
// own destination id, as only a client's first ones do.
func isFirstFlight(p packet) bool {
	_, ok := initialKeys(p.version, stream.Client, p.destination).open(nil, p.bytes, p.numberAt)
	return ok
}

func (d *Decoder) short(src, dst netip.AddrPort, payload []byte, at stream.Stamp) {
	c, from := d.routes.byShortHeader(src, dst, payload)
	if c == nil && dst.Port() == httpsPort && payload[0]&fixedBit != 0 {
		c, from = d.join(src, dst, at), stream.Client
	}
	if c == nil {
		return
	}
	if from == stream.Client && src != c.path {
		d.routes.move(c, src)
	}
	c.receive(from, packet{kind: shortPacket, bytes: payload}, at)
}

// join opens a connection whose start was missed. It cannot be read, but must
// be accounted for.
func (d *Decoder) join(client, server netip.AddrPort, at stream.Stamp) *connection {
	c := d.open(client, server, at)
	c.held.GiveUp()
	return c
}

func (d *Decoder) open(client, server netip.AddrPort, at stream.Stamp) *connection {
	if len(d.connections) >= maxConnections {
		d.makeRoom(at)
	}
	d.opened++
	c := newConnection(d, &stream.Conn{
		Capture: d.capture, ID: firstConnectionID + d.opened, Ends: [2]link.Endpoint{link.EndpointOf(client), link.EndpointOf(server)}, Secure: true,
	})
	d.connections = append(d.connections, c)
	d.routes.move(c, client)
	return c
}

// makeRoom forgets the quarter of the connections that have been silent longest.
func (d *Decoder) makeRoom(at stream.Stamp) {
	slices.SortStableFunc(d.connections, func(a, b *connection) int { return a.last.Packet - b.last.Packet })
	for _, c := range d.connections[:maxConnections/4] {
		if !c.closed {
			c.conn.Note(timeline.OverLimit, "more than 4,096 QUIC connections were open", at)
		}
		d.forget(c)
	}
	d.connections = slices.Delete(d.connections, 0, maxConnections/4)
}

func (d *Decoder) forget(c *connection) {
	c.held.GiveUp()
	c.finish()
	d.routes.remove(c)
}

// Holders returns the connections that have something buffered.
func (d *Decoder) Holders() (holders []stream.Holder) {
	for _, c := range d.connections {
		if size := c.buffered(); size > 0 {
			holders = append(holders, stream.Holder{Conn: c.conn, Size: size, LastSeen: c.last.Time, Drop: func() {
				d.forget(c)
				d.connections = slices.DeleteFunc(d.connections, func(other *connection) bool { return other == c })
			}})
		}
	}
	return holders
}

// Retry reads the held packets whose keys have come. They keep their stamps.
func (d *Decoder) Retry() { d.waiting.Retry() }

// Expire gives up on overdue keys and retransmissions, and forgets idle
// connections. Call it as the clock moves.
func (d *Decoder) Expire(at stream.Stamp) {
	if at.Time.Sub(d.swept).Abs() < sweepInterval {
		return
	}
	d.swept = at.Time
	d.waiting.Expire(at.Time)
	d.connections = slices.DeleteFunc(d.connections, func(c *connection) bool {
		idle := at.Time.Sub(c.last.Time)
		if idle > idleTimeout || c.closed && idle > sweepInterval {
			d.forget(c)
			return true
		}
		c.streams.skipHoles(at.Time.Add(-sweepInterval))
		return false
	})
}

// Flush delivers or notes whatever is still open. It is the last call.
func (d *Decoder) Flush() {
	for _, c := range d.connections {
		d.forget(c)
	}
	d.connections = nil
}
