package stream

import (
	"net/netip"

	"retrylint/timeline"
)

// A Capture is what all connections of one input share.
type Capture struct {
	File   string
	Policy timeline.BodyPolicy
	Sink   timeline.Sink
	// Headers is scratch space: build and finish a header within one call.
	Headers timeline.HeaderBuilder
}

// A Conn is what the layers know of one connection, and their way to report.
type Conn struct {
	*Capture
	ID             uint64
	Client, Server netip.AddrPort
	// Opened is when the client began to connect, or zero if that was missed.
	Opened timeline.Instant
	// Secure is set by the layer that decrypts; requests are then https.
	Secure bool
	// ServerName comes from SNI or CONNECT, and is "" until a layer learns it.
	ServerName string

	clientText string
	used       bool
}

// Begin starts the exchange of a request whose first byte came at the stamp.
// Each must reach Deliver exactly once.
func (c *Conn) Begin(protocol timeline.Protocol, at Stamp) *timeline.Exchange {
	if c.clientText == "" {
		c.clientText = c.Client.Addr().String()
	}
	exchange := &timeline.Exchange{
		Protocol: protocol, Client: c.clientText, Connection: c.ID, Issued: at.Time, Sent: at.Time,
		Origin: timeline.Origin{File: c.File, Packet: at.Packet},
	}
	if !c.used && c.Opened != 0 {
		exchange.Issued = min(c.Opened, at.Time)
	}
	c.used = true
	return exchange
}

// Deliver hands over a finished exchange.
func (c *Conn) Deliver(exchange *timeline.Exchange) {
	exchange.Finished = max(exchange.Finished, exchange.Received)
	c.Sink.Exchange(exchange)
}

// Note reports something on this connection that could not be read.
func (c *Conn) Note(kind timeline.NoteKind, detail string, at Stamp) {
	host := c.ServerName
	if host == "" {
		host = c.Server.String()
	}
	c.Sink.Note(timeline.Note{
		Kind: kind, Detail: detail, Host: host, Client: c.Client.Addr().String(), At: at.Time,
		Origin: timeline.Origin{File: c.File, Packet: at.Packet},
	})
}
