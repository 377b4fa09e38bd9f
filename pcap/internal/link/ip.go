package link

import (
	"encoding/binary"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
)

const (
	ipv6HeaderSize = 40

	protocolIPComp   = 108
	protocolL2TP     = 115
	protocolEthernet = 143
)

func protocolStep(protocol layers.IPProtocol) step {
	switch protocol {
	case layers.IPProtocolTCP:
		return (*Decoder).decodeTCP
	case layers.IPProtocolUDP:
		return (*Decoder).decodeUDP
	case layers.IPProtocolIPv4, layers.IPProtocolIPv6:
		return (*Decoder).decodeIP
	case layers.IPProtocolGRE:
		return (*Decoder).decodeGRE
	case layers.IPProtocolIPv6Routing, layers.IPProtocolIPv6Destination:
		return (*Decoder).decodeIPv6Extension
	case layers.IPProtocolIPv6Fragment:
		return (*Decoder).decodeIPv6Fragment
	case layers.IPProtocolAH:
		return (*Decoder).decodeAH
	case layers.IPProtocolEtherIP:
		return (*Decoder).decodeEtherIP
	case protocolEthernet:
		return (*Decoder).decodeEthernet
	case layers.IPProtocolESP, layers.IPProtocolMPLSInIP, protocolIPComp, protocolL2TP:
		return (*Decoder).opaque
	}
	return (*Decoder).irrelevant
}

func (d *Decoder) decodeIP(data []byte) (step, []byte) {
	switch {
	case len(data) > 0 && data[0]>>4 == 4:
		return d.decodeIPv4(data)
	case len(data) > 0 && data[0]>>4 == 6:
		return d.decodeIPv6(data)
	}
	return d.settle(Malformed)
}

func (d *Decoder) decodeIPv4(data []byte) (step, []byte) {
	ip := &d.ip4
	if ip.DecodeFromBytes(data, gopacket.NilDecodeFeedback) != nil {
		return d.settle(Malformed)
	}
	setIPv4(&d.packet.Src.IP, ip.SrcIP)
	setIPv4(&d.packet.Dst.IP, ip.DstIP)
	d.packet.Missing = max(int(ip.Length)-len(data), 0)
	if more := ip.Flags&layers.IPv4MoreFragments != 0; more || ip.FragOffset != 0 {
		return d.defragment(uint32(ip.Id), ip.Protocol, fragment{offset: 8 * int(ip.FragOffset), data: ip.Payload, last: !more})
	}
	return protocolStep(ip.Protocol), ip.Payload
}

func setIPv4(mapped *[16]byte, ip []byte) {
	*mapped = [16]byte{10: 0xff, 11: 0xff}
	*(*[4]byte)(mapped[12:]) = [4]byte(ip)
}

func (d *Decoder) decodeIPv6(data []byte) (step, []byte) {
	ip := &d.ip6
	// Segmentation offload leaves the length 0. gopacket calls that an error,
	// but only after it has decoded the header.
	if err := ip.DecodeFromBytes(data, gopacket.NilDecodeFeedback); err != nil && (len(data) < ipv6HeaderSize || ip.Length != 0) {
		return d.settle(Malformed)
	}
	d.packet.Src.IP, d.packet.Dst.IP = [16]byte(ip.SrcIP), [16]byte(ip.DstIP)
	d.packet.Missing = max(ipv6HeaderSize+int(ip.Length)-len(data), 0)
	if ip.HopByHop != nil {
		return protocolStep(ip.HopByHop.NextHeader), ip.Payload
	}
	return protocolStep(ip.NextHeader), ip.Payload
}

func (d *Decoder) decodeIPv6Extension(data []byte) (step, []byte) {
	if d.extension.DecodeFromBytes(data, gopacket.NilDecodeFeedback) != nil {
		return d.settle(Malformed)
	}
	return protocolStep(d.extension.NextHeader), d.extension.Payload
}

func (d *Decoder) decodeIPv6Fragment(data []byte) (step, []byte) {
	if len(data) < 8 {
		return d.settle(Malformed)
	}
	place := binary.BigEndian.Uint16(data[2:])
	piece := fragment{offset: int(place &^ 7), data: data[8:], last: place&1 == 0}
	return d.defragment(binary.BigEndian.Uint32(data[4:]), layers.IPProtocol(data[0]), piece)
}

func (d *Decoder) defragment(id uint32, protocol layers.IPProtocol, piece fragment) (step, []byte) {
	whole := d.fragments.add(datagramKey{d.packet.Src.IP, d.packet.Dst.IP, id, protocol}, piece)
	if whole == nil {
		return d.settle(Irrelevant)
	}
	return protocolStep(protocol), whole
}

// decodeAH passes over the header of IPsec that signs but does not encrypt.
func (d *Decoder) decodeAH(data []byte) (step, []byte) {
	if len(data) < 2 {
		return d.settle(Malformed)
	}
	return d.skip(4*(int(data[1])+2), protocolStep(layers.IPProtocol(data[0])), data)
}

func (d *Decoder) decodeTCP(data []byte) (step, []byte) {
	tcp, packet := &d.tcp, d.packet
	if tcp.DecodeFromBytes(data, gopacket.NilDecodeFeedback) != nil {
		return d.settle(Malformed)
	}
	packet.Src.Port, packet.Dst.Port = uint16(tcp.SrcPort), uint16(tcp.DstPort)
	packet.Seq, packet.Ack, packet.Payload = tcp.Seq, tcp.Ack, tcp.Payload
	packet.Flags = Flags{SYN: tcp.SYN, ACK: tcp.ACK, FIN: tcp.FIN, RST: tcp.RST}
	if tcp.SYN {
		packet.Clock = senderClock(tcp.Options)
	}
	return d.settle(TCP)
}

func senderClock(options []layers.TCPOption) uint32 {
	for i := range options {
		if option := &options[i]; option.OptionType == layers.TCPOptionKindTimestamps && len(option.OptionData) == 8 {
			return binary.BigEndian.Uint32(option.OptionData)
		}
	}
	return 0
}

func (d *Decoder) decodeUDP(data []byte) (step, []byte) {
	udp, packet := &d.udp, d.packet
	if udp.DecodeFromBytes(data, gopacket.NilDecodeFeedback) != nil {
		return d.settle(Malformed)
	}
	if next, payload := d.openTunnel(udp); next != nil {
		return next, payload
	}
	packet.Src.Port, packet.Dst.Port, packet.Payload = uint16(udp.SrcPort), uint16(udp.DstPort), udp.Payload
	return d.settle(hidingTunnel(udp))
}
