package link

import (
	"bytes"
	"encoding/binary"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
)

// Link types and EtherTypes for which gopacket has no name on every system.
const (
	linkRawBSD      = 12
	linkRawOpenBSD  = 14
	linkCiscoHDLC   = 104
	linkPKTAPDarwin = 149
	linkPPI         = 192
	linkNFLOG       = 239
	linkPKTAP       = 258

	etherTypeOldQinQ  = 0x9100
	etherTypeMACsec   = 0x88e5
	etherTypeERSPAN3  = 0x22eb
	etherTypeVNTag    = 0x8926
	etherTypeBackbone = 0x88e7
	etherTypeFabric   = 0x8903
	etherTypeNSH      = 0x894f
	etherTypeArista   = 0xd28b
	pppIPv4, pppIPv6  = 0x21, 0x57
	nflogPayloadField = 9
)

func linkStep(linkType layers.LinkType) step {
	switch linkType {
	case layers.LinkTypeEthernet:
		return (*Decoder).decodeEthernet
	case layers.LinkTypeLinuxSLL:
		return (*Decoder).decodeSLL
	case layers.LinkTypeLinuxSLL2:
		return (*Decoder).decodeSLL2
	case layers.LinkTypeNull, layers.LinkTypeLoop:
		return (*Decoder).decodeLoopback
	case layers.LinkTypeRaw, layers.LinkTypeIPv4, layers.LinkTypeIPv6, linkRawBSD, linkRawOpenBSD:
		return (*Decoder).decodeIP
	case linkNFLOG:
		return (*Decoder).decodeNFLOG
	case linkPKTAP, linkPKTAPDarwin:
		return (*Decoder).decodePKTAP
	case layers.LinkTypePPP, layers.LinkTypePPP_HDLC:
		return (*Decoder).decodePPP
	case linkCiscoHDLC:
		return (*Decoder).decodeCiscoHDLC
	case linkPPI:
		return (*Decoder).decodePPI
	case layers.LinkTypeIEEE80211Radio:
		return (*Decoder).decodeRadiotap
	case layers.LinkTypeIEEE802_11:
		return (*Decoder).decodeWiFi
	}
	return (*Decoder).unknownLink
}

func etherStep(etherType layers.EthernetType) step {
	switch etherType {
	case layers.EthernetTypeIPv4:
		return (*Decoder).decodeIPv4
	case layers.EthernetTypeIPv6:
		return (*Decoder).decodeIPv6
	case layers.EthernetTypeDot1Q, layers.EthernetTypeQinQ, etherTypeOldQinQ:
		return (*Decoder).decodeVLAN
	case layers.EthernetTypeTransparentEthernetBridging:
		return (*Decoder).decodeEthernet
	case layers.EthernetTypePPPoESession:
		return (*Decoder).decodePPPoE
	case layers.EthernetTypeMPLSUnicast:
		return (*Decoder).decodeMPLS
	case layers.EthernetTypeERSPAN:
		return (*Decoder).decodeERSPAN
	case etherTypeERSPAN3:
		return (*Decoder).decodeERSPAN3
	case etherTypeVNTag:
		return (*Decoder).decodeVNTag
	case etherTypeBackbone:
		return (*Decoder).decodeBackbone
	case etherTypeFabric:
		return (*Decoder).decodeFabricPath
	case etherTypeNSH:
		return (*Decoder).decodeNSH
	case etherTypeArista:
		return (*Decoder).decodeAristaTime
	case layers.EthernetTypeLLC:
		return (*Decoder).decodeSNAP
	case layers.EthernetTypePPP:
		return (*Decoder).decodePPP
	case etherTypeMACsec:
		return (*Decoder).opaque
	}
	return (*Decoder).irrelevant
}

func (d *Decoder) decodeEthernet(data []byte) (step, []byte) {
	if d.ethernet.DecodeFromBytes(data, gopacket.NilDecodeFeedback) != nil {
		return d.settle(Malformed)
	}
	return etherStep(d.ethernet.EthernetType), d.ethernet.Payload
}

func (d *Decoder) decodeVLAN(data []byte) (step, []byte) {
	if d.vlan.DecodeFromBytes(data, gopacket.NilDecodeFeedback) != nil {
		return d.settle(Malformed)
	}
	return etherStep(d.vlan.Type), d.vlan.Payload
}

// decodeSLL reads the header of "tcpdump -i any". gopacket refuses those of
// interfaces with long addresses, such as InfiniBand and IPv6 tunnels.
func (d *Decoder) decodeSLL(data []byte) (step, []byte)        { return d.skipTyped(data, 16, 14) }
func (d *Decoder) decodeSLL2(data []byte) (step, []byte)       { return d.skipTyped(data, 20, 0) }
func (d *Decoder) decodeCiscoHDLC(data []byte) (step, []byte)  { return d.skipTyped(data, 4, 2) }
func (d *Decoder) decodeVNTag(data []byte) (step, []byte)      { return d.skipTyped(data, 6, 4) }
func (d *Decoder) decodeBackbone(data []byte) (step, []byte)   { return d.skipTyped(data, 18, 16) }
func (d *Decoder) decodeFabricPath(data []byte) (step, []byte) { return d.skipTyped(data, 16, 14) }

// decodeAristaTime passes over the 48 or 64 bits of time that a tap switch adds.
func (d *Decoder) decodeAristaTime(data []byte) (step, []byte) {
	if len(data) >= 4 && data[3]>>4 == 2 {
		return d.skipTyped(data, 12, 10)
	}
	return d.skipTyped(data, 14, 12)
}

func (d *Decoder) decodeSNAP(data []byte) (step, []byte) {
	if !bytes.HasPrefix(data, []byte("\xaa\xaa\x03\x00\x00")) {
		return d.settle(Irrelevant)
	}
	return d.skipTyped(data, 8, 6)
}

// skipTyped passes over a header of a fixed size that holds an EtherType.
func (d *Decoder) skipTyped(data []byte, size, typeOffset int) (step, []byte) {
	if len(data) < size {
		return d.settle(Malformed)
	}
	return etherStep(layers.EthernetType(binary.BigEndian.Uint16(data[typeOffset:]))), data[size:]
}

// decodeLoopback ignores the address family, whose numbers differ by system.
func (d *Decoder) decodeLoopback(data []byte) (step, []byte) {
	return d.skip(4, (*Decoder).decodeIP, data)
}

func (d *Decoder) decodePPPoE(data []byte) (step, []byte) {
	return d.skip(6, (*Decoder).decodePPP, data)
}

// decodePPP allows for a sender that leaves out the constant leading bytes.
func (d *Decoder) decodePPP(data []byte) (step, []byte) {
	data = bytes.TrimPrefix(bytes.TrimPrefix(data, []byte{0xff, 0x03}), []byte{0})
	switch {
	case len(data) == 0:
		return d.settle(Malformed)
	case data[0] == pppIPv4 || data[0] == pppIPv6:
		return (*Decoder).decodeIP, data[1:]
	case data[0] == 0x80 || data[0]&0xf0 == 0xc0: // control protocols
		return d.settle(Irrelevant)
	}
	return d.settle(Opaque)
}

func (d *Decoder) decodeMPLS(data []byte) (step, []byte) {
	if bottomOfStack := len(data) >= 4 && data[2]&1 != 0; bottomOfStack {
		return (*Decoder).decodeIP, data[4:]
	}
	return d.skip(4, (*Decoder).decodeMPLS, data)
}

// decodePKTAP reads the header of "tcpdump -i any" on macOS.
func (d *Decoder) decodePKTAP(data []byte) (step, []byte) {
	if len(data) < 12 {
		return d.settle(Malformed)
	}
	inner := layers.LinkType(binary.LittleEndian.Uint16(data[8:]))
	return d.skip(int(binary.LittleEndian.Uint16(data)), linkStep(inner), data)
}

// decodeNFLOG walks the fields of a netfilter log entry to its packet.
func (d *Decoder) decodeNFLOG(data []byte) (step, []byte) {
	for at := 4; at+4 <= len(data); {
		// Fields are in the capturing host's byte order, and their types are small.
		var order binary.ByteOrder = binary.LittleEndian
		if data[at+2] == 0 {
			order = binary.BigEndian
		}
		if order.Uint16(data[at+2:]) == nflogPayloadField {
			return (*Decoder).decodeIP, data[at+4:]
		}
		at += max(int(order.Uint16(data[at:]))+3, 4) &^ 3
	}
	return d.settle(Malformed)
}
