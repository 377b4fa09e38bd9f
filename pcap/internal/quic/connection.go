package quic

import (
	"bytes"
	"net/netip"

	"retrylint/pcap/internal/http3"
	"retrylint/pcap/internal/keylog"
	"retrylint/pcap/internal/keywait"
	"retrylint/pcap/internal/stream"
	"retrylint/pcap/internal/tls/handshake"
	"retrylint/timeline"
)

// maxEarlyPackets is about a megabyte of 0-RTT data.
const maxEarlyPackets = 1024

// A connection follows the handshake, and holds packets while it lacks keys.
type connection struct {
	decoder *Decoder
	conn    *stream.Conn
	routes  []route
	// path is the client's latest address.
	path netip.AddrPort
	last stream.Stamp

	version *version
	// firstID makes the Initial keys.
	firstID []byte
	hello   handshake.State
	sides   [2]direction
	streams streams

	held keywait.Queue[arrival]
	// early is the 0-RTT packets, until the server takes or rejects them.
	early []arrival

	keyed, closed bool
}

// A direction is the state of one side's packets.
type direction struct {
	// keys is indexed by packetKind. One is nil if its secret is not logged.
	keys [shortPacket + 1]*keys
	// crypto is the handshake's bytes in Initial and in Handshake packets.
	crypto [2]cryptoStream
	// idSize is the size of the id in the side's short headers.
	idSize int
	// segmentSize is that of the packets in its latest batch.
	segmentSize int
	// proven says that a 1-RTT packet was opened, and failed when one was not.
	proven bool
	failed stream.Stamp
	// missed is the latest time by which some of its frames had gone unread.
	missed timeline.Instant
}

type arrival struct {
	from   stream.Side
	packet packet
	at     stream.Stamp
}

func newConnection(d *Decoder, conn *stream.Conn) *connection {
	c := &connection{decoder: d, conn: conn}
	c.held = d.waiting.NewQueue(c, conn.Capture)
	c.streams = streams{conn: conn, http: http3.New(conn), buffered: &d.buffered, open: map[streamKey]*half{}}
	return c
}

func (c *connection) buffered() (size int) {
	for _, early := range c.early {
		size += len(early.packet.bytes)
	}
	if c.streams.http != nil {
		size += c.streams.http.Buffered()
	}
	return size
}

func (c *connection) receive(from stream.Side, p packet, at stream.Stamp) {
	c.last = at
	switch {
	case c.closed:
	case p.kind == retryPacket:
		c.learnID(from, p.source)
	case p.kind == initialPacket:
		c.readInitial(from, p, at)
		c.held.Retry()
	default:
		if p.kind == handshakePacket {
			c.learnID(from, p.source)
		}
		if c.decoder.live {
			c.held.Retry()
		}
		c.Handle(arrival{from, p, at})
	}
}

func (c *connection) readInitial(from stream.Side, p packet, at stream.Stamp) {
	k := &c.sides[from].keys[initialPacket]
	if *k == nil || (*k).version != p.version {
		*k = initialKeys(p.version, from, c.firstID)
	}
	opened := c.open(arrival{from, p, at})
	// After a Retry, the keys start over from the id that the server chose.
	if !opened && from == stream.Client && isFirstFlight(p) {
		c.firstID, c.sides[stream.Server].keys[initialPacket] = bytes.Clone(p.destination), nil
		*k = initialKeys(p.version, from, c.firstID)
		opened = c.open(arrival{from, p, at})
	}
	if opened {
		c.learnID(from, p.source)
		// The server has the last word on the version (RFC 9368).
		if from == stream.Server {
			c.version = p.version
		}
	}
}

// learnID records the id by which a side wants to be addressed.
func (c *connection) learnID(owner stream.Side, id []byte) {
	c.sides[owner.Peer()].idSize = len(id)
	c.decoder.routes.add(c, owner.Peer(), id)
}

func (c *connection) Handle(a arrival) {
	if c.closed || c.hello.HasClientHello && !c.hello.OffersHTTP3 {
		return
	}
	if !c.keyed {
		if c.held.MustHold(true) {
			a.packet = a.packet.clone()
			c.held.Hold(a, len(a.packet.bytes), a.at.Time)
			return
		}
		c.takeKeys()
	}
	switch {
	case a.packet.kind == earlyPacket && c.hello.EarlyData == handshake.EarlyDataOffered:
		c.holdEarly(a)
	case a.packet.kind == earlyPacket && c.hello.EarlyData == handshake.NoEarlyData:
	case a.packet.kind == handshakePacket:
		c.open(a)
		c.settleEarly(false)
	default:
		if c.settleEarly(a.from == stream.Client); !c.closed {
			c.readData(a)
		}
	}
}

func (c *connection) KeysLogged() bool {
	if c.decoder.live {
		c.decoder.log.Poll()
	}
	return c.hello.HasServerHello && c.decoder.log.HasTraffic(c.hello.ClientRandom)
}

func (c *connection) takeKeys() {
	c.keyed = true
	cipherSuite, unsupported := c.hello.CipherSuite()
	if unsupported != "" || c.version == nil {
		return
	}
	take := func(from stream.Side, kind packetKind, label keylog.Label) {
		if secret := c.decoder.log.Secret(label, c.hello.ClientRandom); secret != nil {
			c.sides[from].keys[kind] = newKeys(cipherSuite, c.version, secret)
		}
	}
	take(stream.Client, earlyPacket, keylog.ClientEarly)
	take(stream.Server, handshakePacket, keylog.ServerHandshake)
	take(stream.Client, shortPacket, keylog.ClientTraffic)
	take(stream.Server, shortPacket, keylog.ServerTraffic)
}

func (c *connection) holdEarly(a arrival) {
	if len(c.early) == 0 {
		c.conn.Hold(a.at.Time)
	}
	a.packet = a.packet.clone()
	c.early = append(c.early, a)
	c.settleEarly(len(c.early) > maxEarlyPackets)
}

// settleEarly reads the held 0-RTT packets once the server has accepted them.
// With force, it stops waiting for the server's word.
func (c *connection) settleEarly(force bool) {
	held, undecided := c.early, c.hello.EarlyData == handshake.EarlyDataOffered
	if len(held) == 0 || undecided && !force {
		return
	}
	c.early = nil
	defer c.conn.Release(held[0].at.Time)
	if undecided {
		c.hello.EarlyData = handshake.NoEarlyData
		c.noteUnread(held[0].at)
	}
	for _, a := range held {
		c.Handle(a)
	}
}

// finish delivers or notes whatever is still open.
func (c *connection) finish() {
	if c.settleEarly(true); c.closed {
		return
	}
	c.closed = true
	c.noteWrongKeys()
	c.streams.flush(c.last)
	c.sides = [2]direction{}
}
