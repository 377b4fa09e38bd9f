package stream

import (
	"net/http"
	"net/netip"
	"strings"
	"time"
	"unique"

	"retrylint/pcap/internal/link"
	"retrylint/timeline"
)

// maxSetupPause is the longest that a client may sit still while connecting.
// After more, its connection was waiting for a request, not the reverse.
const maxSetupPause = 250 * time.Millisecond

// A Conn is what the layers know of one connection, and their way to report.
type Conn struct {
	*Capture
	ID uint64
	// Ends are the addresses of the Client and the Server.
	Ends [2]link.Endpoint
	// Secure is set by the layer that decrypts; requests are then https.
	Secure bool

	used, notedUnread, isTunnel bool
	// lossy says that packets were dropped from this connection.
	lossy    bool
	requests int32

	// Opened is when the client began to connect, or zero if that was missed.
	Opened     timeline.Instant
	lastActive timeline.Instant
	// ServerName comes from SNI or CONNECT, and is "" until a layer learns it.
	ServerName string
	// lastHost is the host of the latest exchange.
	lastHost string
}

// Client returns the address of the end that asks.
func (c *Conn) Client() netip.AddrPort { return c.Ends[Client].AddrPort() }

// Server returns the address of the end that answers.
func (c *Conn) Server() netip.AddrPort { return c.Ends[Server].AddrPort() }

// Active records that the transport carried handshake or data bytes, so that a
// connection opened ahead of need does not backdate its first request.
func (c *Conn) Active(from Side, at Stamp) {
	if c.used || c.Opened == 0 {
		return
	}
	if from == Client && c.lastActive != 0 && at.Time.Sub(c.lastActive) > maxSetupPause {
		c.Opened = at.Time
	}
	c.lastActive = at.Time
}

// A Start is when a request began. It is all that a request keeps of its
// exchange while it waits.
type Start struct {
	Issued timeline.Instant
	Sent   Stamp
}

// Start begins a request whose first byte came at the stamp. The exchange of
// each must reach Deliver exactly once, with Sent unchanged.
func (c *Conn) Start(at Stamp) Start {
	start := Start{Issued: at.Time, Sent: at}
	if !c.used && c.Opened != 0 {
		start.Issued = min(c.Opened, at.Time)
	}
	c.used = true
	c.requests++
	c.Hold(at.Time)
	return start
}

// Exchange returns the exchange of a request that has started.
func (c *Conn) Exchange(protocol timeline.Protocol, start Start) *timeline.Exchange {
	e := timeline.NewExchange()
	e.Protocol, e.Client, e.Server, e.Connection = protocol, c.addressText(&c.Ends[Client]), c.Server(), c.ID
	e.Issued, e.Sent, e.Origin = start.Issued, start.Sent.Time, timeline.Origin{File: c.File, Packet: start.Sent.Packet}
	return e
}

// Deliver hands over a finished exchange.
func (c *Conn) Deliver(exchange *timeline.Exchange) {
	c.Release(exchange.Sent)
	exchange.Horizon = c.Horizon()
	exchange.Finished = max(exchange.Finished, exchange.Received)
	if c.lastHost != exchange.Request.Host {
		// The shared copy lets go of the header that the host is a part of.
		c.lastHost = unique.Make(exchange.Request.Host).Value()
		if !c.isTunnel && exchange.Request.Method != http.MethodConnect {
			c.nameServer(c.Server(), serverName{c.Scheme(), c.lastHost})
		}
	}
	if c.lossy && exchange.Outcome == timeline.Lost {
		c.countLost(c.host(), 1)
	}
	c.Sink.Exchange(exchange)
}

// Tunnel returns the connection that runs inside this one to the named server.
func (c *Conn) Tunnel(serverName string) *Conn {
	return &Conn{Capture: c.Capture, ID: c.ID, Ends: c.Ends, Opened: c.Opened, ServerName: serverName, isTunnel: true}
}

// Scheme returns the scheme of the connection's requests.
func (c *Conn) Scheme() string {
	if c.Secure {
		return "https"
	}
	return "http"
}

// SetAuthority gives a request its host. Without one, it gets the connection's.
func (c *Conn) SetAuthority(request *timeline.Request, authority string) {
	if authority == c.lastHost && authority != "" && !strings.Contains(authority, ":") {
		request.Host = c.lastHost
		return
	}
	request.UserInfo, authority = timeline.SplitUserInfo(authority)
	if authority == "" {
		authority = c.host()
	}
	request.Host = timeline.CanonicalHost(request.Scheme, authority)
}

// host returns the best name known for the server, or else its address and port.
func (c *Conn) host() string {
	switch {
	case c.lastHost != "":
		return c.lastHost
	case c.ServerName != "":
		return c.ServerName
	}
	return c.Server().String()
}

// Note reports something on this connection that could not be read.
func (c *Conn) Note(kind timeline.NoteKind, detail string, at Stamp) {
	c.NoteSince(kind, detail, 0, at)
}

// NoteUnread is Note for the first reason why the connection was not decrypted.
func (c *Conn) NoteUnread(kind timeline.NoteKind, detail string, at Stamp) {
	if !c.notedUnread {
		c.notedUnread = true
		c.Note(kind, detail, at)
	}
}

// NoteSince is Note for traffic that went unread from an earlier instant on.
func (c *Conn) NoteSince(kind timeline.NoteKind, detail string, since timeline.Instant, at Stamp) {
	c.Sink.Note(timeline.Note{
		Kind: kind, Detail: detail, Host: c.host(), Client: c.addressText(&c.Ends[Client]),
		Since: min(since, at.Time), At: at.Time, Origin: timeline.Origin{File: c.File, Packet: at.Packet},
	})
}
