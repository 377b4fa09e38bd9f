package stream

import (
	"net/http"
	"net/netip"
	"slices"

	"retrylint/timeline"
)

// maxServerNames bounds the servers whose names are remembered.
const maxServerNames = 4096

// The details of the notes on tunnels that are not read.
const (
	InWireGuard = "a WireGuard tunnel hides it; capture on the tunnel's own interface"
	InOpenVPN   = "an OpenVPN tunnel hides it; capture on the tunnel's own interface"
)

// otherServices are the ports of common protocols other than HTTP: SSH, mail,
// DNS, file sharing, databases and message queues.
var otherServices = []uint16{22, 25, 53, 445, 1433, 2049, 3306, 5432, 5672, 6379, 9092, 11211, 27017}

// IsOtherService reports whether a port is known not to be HTTP's.
func IsOtherService(port uint16) bool { return slices.Contains(otherServices, port) }

// A serverName is how requests last addressed a server.
type serverName struct{ scheme, host string }

func (c *Capture) nameServer(address netip.AddrPort, name serverName) {
	if c.serverNames == nil || len(c.serverNames) == maxServerNames {
		c.serverNames = map[netip.AddrPort]serverName{}
	}
	c.serverNames[address] = name
}

// BeginRefused starts the exchange of a connection that the server refused. It names the
// server as earlier requests to that address did, or else by the address.
func (c *Conn) BeginRefused(syn, reset Stamp) *timeline.Exchange {
	const httpsPort = 443
	name, known := c.serverNames[c.Server()]
	if !known {
		if name.scheme = "http"; c.Server().Port() == httpsPort {
			name.scheme = "https"
		}
		name.host = timeline.CanonicalHost(name.scheme, c.Server().String())
	}
	refusal := c.Exchange(timeline.HTTP1, c.Start(syn))
	refusal.Request = timeline.Request{Method: http.MethodConnect, Scheme: name.scheme, Host: name.host}
	refusal.Outcome, refusal.Received, refusal.Origin.ResponsePacket = timeline.Refused, max(reset.Time, syn.Time), reset.Packet
	return refusal
}
