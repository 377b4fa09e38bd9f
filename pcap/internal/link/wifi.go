package link

import (
	"encoding/binary"

	"github.com/gopacket/gopacket/layers"
)

func (d *Decoder) decodePPI(data []byte) (step, []byte) {
	if len(data) < 8 {
		return d.settle(Malformed)
	}
	inner := layers.LinkType(binary.LittleEndian.Uint16(data[4:]))
	return d.skip(int(binary.LittleEndian.Uint16(data[2:])), linkStep(inner), data)
}

func (d *Decoder) decodeRadiotap(data []byte) (step, []byte) {
	if len(data) < 4 {
		return d.settle(Malformed)
	}
	return d.skip(int(binary.LittleEndian.Uint16(data[2:])), (*Decoder).decodeWiFi, data)
}

// decodeWiFi reads an 802.11 frame. gopacket cuts a checksum from each, though
// many captures have none.
func (d *Decoder) decodeWiFi(data []byte) (step, []byte) {
	const (
		typeMask, dataFrame, noPayload, qos = 0x0c, 0x08, 0x40, 0x80
		relayed, encrypted, hasHTControl    = 0x03, 0x40, 0x80
	)
	if len(data) < 2 || data[0]&typeMask != dataFrame || data[0]&noPayload != 0 {
		return d.settle(Irrelevant)
	}
	size := 24
	if data[1]&relayed == relayed {
		size += 6
	}
	if data[0]&qos != 0 {
		size += 2
		if data[1]&hasHTControl != 0 {
			size += 4
		}
	}
	// Padded, aggregated and encrypted frames all lack the SNAP header here.
	if data[1]&encrypted != 0 || len(data) > size && data[size] != 0xaa {
		return d.settle(Opaque)
	}
	return d.skip(size, (*Decoder).decodeSNAP, data)
}
