package link

import (
	"bytes"

	"github.com/gopacket/gopacket/layers"
)

const (
	dnsPort     = 53
	openVPNPort = 1194
	teredoPort  = 3544
)

// hidingTunnel returns the kind of a datagram that carries traffic which is not
// read, or UDP for any other. VPNs run on any port, so their bytes have to tell.
func hidingTunnel(udp *layers.UDP) Kind {
	const (
		// Shorter ones are keep-alives.
		wireGuardEmpty, openVPNEmpty = 32, 40
		openVPNData1, openVPNData2   = 6, 9
	)
	data := udp.Payload
	if len(data) <= wireGuardEmpty {
		return UDP
	}
	opcode := data[0] >> 3
	switch {
	// A transport message has type 4, three zeros, an index and a counter far below 2^40.
	case bytes.HasPrefix(data, []byte{4, 0, 0, 0}) && bytes.Equal(data[13:16], []byte{0, 0, 0}):
		return WireGuard
	case len(data) <= openVPNEmpty:
	case uses(udp, openVPNPort) && !uses(udp, httpsPort) && (opcode == openVPNData1 || opcode == openVPNData2),
		// A small peer id and a small packet id.
		opcode == openVPNData2 && data[1] == 0 && data[2] == 0 && data[4] == 0 && !uses(udp, dnsPort):
		return OpenVPN
	case uses(udp, teredoPort) && data[0]>>4 == 6 && !uses(udp, httpsPort):
		return Opaque
	}
	return UDP
}

func uses(udp *layers.UDP, port layers.UDPPort) bool {
	return udp.SrcPort == port || udp.DstPort == port
}
