package link

import (
	"encoding/binary"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
)

const (
	httpsPort      = 443
	l2tpPort       = 1701
	gtpPort        = 2152
	ipsecPort      = 4500
	vxlanPort      = 4789
	vxlanGPEPort   = 4790
	genevePort     = 6081
	mplsPort       = 6635
	linuxVXLANPort = 8472
)

// openTunnel returns the step for what a datagram carries, or nil if it is not
// a tunnel's.
func (d *Decoder) openTunnel(udp *layers.UDP) (step, []byte) {
	if uses(udp, httpsPort) {
		// A NAT may give a QUIC client any port.
		return nil, nil
	}
	data := udp.Payload
	switch udp.DstPort {
	case vxlanPort, linuxVXLANPort:
		if d.vxlan.DecodeFromBytes(data, gopacket.NilDecodeFeedback) == nil && d.vxlan.ValidIDFlag {
			return (*Decoder).decodeEthernet, d.vxlan.Payload
		}
	case vxlanGPEPort:
		const hasIDAndProtocol = 0x0c
		if len(data) >= 8 && data[0]&0xfc == hasIDAndProtocol {
			return nextProtocolStep(data[3]), data[8:]
		}
	case genevePort:
		if d.geneve = (layers.Geneve{}); d.geneve.DecodeFromBytes(data, gopacket.NilDecodeFeedback) == nil {
			return etherStep(d.geneve.Protocol), d.geneve.Payload
		}
	case gtpPort:
		const userData = 0xff
		if gtp := new(layers.GTPv1U); gtp.DecodeFromBytes(data, gopacket.NilDecodeFeedback) == nil && gtp.MessageType == userData {
			return (*Decoder).decodeIP, gtp.Payload
		}
	case mplsPort:
		return (*Decoder).opaque, data
	}
	// These two answer to whichever port the client used.
	switch {
	case uses(udp, l2tpPort) && len(data) >= 6:
		return openL2TP(data)
	case uses(udp, ipsecPort) && len(data) >= 8 && binary.BigEndian.Uint32(data) != 0: // Zero marks a key exchange.
		return (*Decoder).opaque, data
	}
	return nil, nil
}

// openL2TP reads the header of a data message (RFC 2661).
func openL2TP(data []byte) (step, []byte) {
	const isControl, hasLength, hasSequence, hasOffset = 0x80, 0x40, 0x08, 0x02
	flags, version, size := data[0], data[1], 6
	switch {
	case flags&isControl != 0 || version != 2 && version != 3:
		return nil, nil
	case version == 3:
		// The size of its header is agreed on, not stated.
		return (*Decoder).opaque, data
	}
	if flags&hasLength != 0 {
		size += 2
	}
	if flags&hasSequence != 0 {
		size += 4
	}
	if flags&hasOffset != 0 && len(data) >= size+2 {
		size += 2 + int(binary.BigEndian.Uint16(data[size:]))
	}
	return (*Decoder).decodePPP, data[min(size, len(data)):]
}

// nextProtocolStep knows the numbers that VXLAN-GPE and NSH share.
func nextProtocolStep(protocol byte) step {
	switch protocol {
	case 1, 2:
		return (*Decoder).decodeIP
	case 3:
		return (*Decoder).decodeEthernet
	case 4:
		return (*Decoder).decodeNSH
	case 5:
		return (*Decoder).decodeMPLS
	}
	return (*Decoder).opaque
}

func (d *Decoder) decodeNSH(data []byte) (step, []byte) {
	if len(data) < 4 {
		return d.settle(Malformed)
	}
	return d.skip(4*int(data[1]&0x3f), nextProtocolStep(data[3]), data)
}

func (d *Decoder) decodeEtherIP(data []byte) (step, []byte) {
	return d.skip(2, (*Decoder).decodeEthernet, data)
}

func (d *Decoder) decodeGRE(data []byte) (step, []byte) {
	if d.gre.DecodeFromBytes(data, gopacket.NilDecodeFeedback) != nil {
		return d.settle(Malformed)
	}
	return etherStep(d.gre.Protocol), d.gre.Payload
}

func (d *Decoder) decodeERSPAN(data []byte) (step, []byte) {
	// Type I has no header, and is told from type II by GRE's sequence number.
	if !d.gre.SeqPresent {
		return (*Decoder).decodeEthernet, data
	}
	return d.skip(8, (*Decoder).decodeEthernet, data)
}

func (d *Decoder) decodeERSPAN3(data []byte) (step, []byte) {
	if hasSubheader := len(data) >= 12 && data[11]&1 != 0; hasSubheader {
		return d.skip(20, (*Decoder).decodeEthernet, data)
	}
	return d.skip(12, (*Decoder).decodeEthernet, data)
}
