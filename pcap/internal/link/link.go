// Package link finds the TCP segment or UDP datagram in a captured frame,
// through whatever link headers and tunnels surround it.
package link

import (
	"net/netip"

	"github.com/gopacket/gopacket/layers"
)

// maxHeaders bounds the tags and tunnels around one packet.
const maxHeaders = 24

// A Kind is what a frame turned out to hold.
type Kind uint8

// The kinds of Packet.
const (
	// Irrelevant cannot carry HTTP: ARP or ICMP, say.
	Irrelevant Kind = iota
	TCP
	UDP
	// Malformed has a header that is cut short or makes no sense.
	Malformed
	// UnknownLink has a link type that is not decoded.
	UnknownLink
	// Opaque is in a tunnel that is not decoded, such as IPsec.
	Opaque
	// WireGuard and OpenVPN are Opaque with a name.
	WireGuard
	OpenVPN
)

// Flags are the TCP control bits that matter to reassembly.
type Flags struct{ SYN, ACK, FIN, RST bool }

// An Endpoint is an address and a port. Unlike netip.AddrPort it is plain
// bytes, which hash and compare fast.
type Endpoint struct {
	// IP holds an IPv4 address in its IPv6-mapped form.
	IP   [16]byte
	Port uint16
}

// EndpointOf is the reverse of AddrPort.
func EndpointOf(address netip.AddrPort) Endpoint {
	return Endpoint{address.Addr().As16(), address.Port()}
}

// AddrPort converts the endpoint.
func (e Endpoint) AddrPort() netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom16(e.IP).Unmap(), e.Port)
}

// A Packet is the innermost transport content of a frame.
type Packet struct {
	// Payload points into the frame.
	Payload []byte
	// Missing is how many more payload bytes the packet had on the wire.
	Missing  int
	Seq, Ack uint32
	// Clock is the sender's TCP timestamp on a SYN that has one.
	Clock    uint32
	Src, Dst Endpoint
	Flags
	Kind Kind
}

// A Decoder decodes the frames of one input. The zero value is ready for use.
type Decoder struct {
	ethernet  layers.Ethernet
	vlan      layers.Dot1Q
	ip4       layers.IPv4
	ip6       layers.IPv6
	extension layers.IPv6ExtensionSkipper
	gre       layers.GRE
	vxlan     layers.VXLAN
	geneve    layers.Geneve
	tcp       layers.TCP
	udp       layers.UDP
	fragments fragments

	packet *Packet
}

// A step decodes one header. It returns the step for what the header carries,
// or nil once the packet's Kind is settled.
type step func(d *Decoder, data []byte) (next step, payload []byte)

// Decode fills in the packet from a frame.
func (d *Decoder) Decode(linkType layers.LinkType, frame []byte, packet *Packet) {
	*packet = Packet{}
	d.packet = packet
	next := linkStep(linkType)
	for range maxHeaders {
		if next, frame = next(d, frame); next == nil {
			return
		}
	}
	packet.Kind = Malformed
}

func (d *Decoder) settle(kind Kind) (step, []byte) {
	d.packet.Kind = kind
	return nil, nil
}

func (d *Decoder) irrelevant([]byte) (step, []byte)  { return d.settle(Irrelevant) }
func (d *Decoder) opaque([]byte) (step, []byte)      { return d.settle(Opaque) }
func (d *Decoder) unknownLink([]byte) (step, []byte) { return d.settle(UnknownLink) }

// skip passes over a header of a known size.
func (d *Decoder) skip(size int, next step, data []byte) (step, []byte) {
	if len(data) < size {
		return d.settle(Malformed)
	}
	return next, data[size:]
}
