// Package netwrite writes packet captures for the tests and the benchmark. It
// shares no code with the readers, so that a mistake cannot cancel itself out.
package netwrite

import (
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

const snapLength = 262144

// A Writer writes IPv4 packets in Ethernet frames. It keeps its first error
// for Flush.
type Writer struct {
	writePacket func(gopacket.CaptureInfo, []byte) error
	flush       func() error
	frame       gopacket.SerializeBuffer
	err         error
}

// NewPcap starts a pcap file.
func NewPcap(file io.Writer) *Writer {
	w := pcapgo.NewWriter(file)
	err := w.WriteFileHeader(snapLength, layers.LinkTypeEthernet)
	return &Writer{writePacket: w.WritePacket, frame: gopacket.NewSerializeBuffer(), err: err}
}

// NewPcapNG starts a pcapng file.
func NewPcapNG(file io.Writer) *Writer {
	w, err := pcapgo.NewNgWriter(file, layers.LinkTypeEthernet)
	return &Writer{writePacket: w.WritePacket, flush: w.Flush, frame: gopacket.NewSerializeBuffer(), err: err}
}

// TCP writes a segment.
func (w *Writer) TCP(at time.Time, s Segment) {
	w.write(at, s.Src, s.Dst, layers.IPProtocolTCP, s.Payload, s.Cut, &layers.TCP{
		SrcPort: layers.TCPPort(s.Src.Port()), DstPort: layers.TCPPort(s.Dst.Port()), Seq: s.Seq, Ack: s.Ack, Window: 65535,
		SYN: s.Flags&SYN != 0, ACK: s.Flags&ACK != 0, PSH: s.Flags&PSH != 0, FIN: s.Flags&FIN != 0, RST: s.Flags&RST != 0,
	})
}

// UDP writes a datagram.
func (w *Writer) UDP(at time.Time, src, dst netip.AddrPort, payload []byte) {
	w.write(at, src, dst, layers.IPProtocolUDP, payload, 0, &layers.UDP{SrcPort: layers.UDPPort(src.Port()), DstPort: layers.UDPPort(dst.Port())})
}

// Flush ends the file and returns the first error of all its writes.
func (w *Writer) Flush() error {
	if w.err == nil && w.flush != nil {
		w.err = w.flush()
	}
	return w.err
}

type transportHeader interface {
	gopacket.SerializableLayer
	SetNetworkLayerForChecksum(gopacket.NetworkLayer) error
}

func (w *Writer) write(at time.Time, src, dst netip.AddrPort, protocol layers.IPProtocol, payload []byte, cut int, header transportHeader) {
	ip := layers.IPv4{Version: 4, TTL: 64, Protocol: protocol, SrcIP: src.Addr().AsSlice(), DstIP: dst.Addr().AsSlice()}
	ethernet := layers.Ethernet{SrcMAC: hardwareAddress(ip.SrcIP), DstMAC: hardwareAddress(ip.DstIP), EthernetType: layers.EthernetTypeIPv4}
	if w.err == nil {
		w.err = header.SetNetworkLayerForChecksum(&ip)
	}
	if w.err == nil {
		options := gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}
		w.err = gopacket.SerializeLayers(w.frame, options, &ethernet, &ip, header, gopacket.Payload(payload))
	}
	if w.err == nil {
		frame := w.frame.Bytes()
		captured := frame[:len(frame)-cut]
		w.err = w.writePacket(gopacket.CaptureInfo{Timestamp: at, CaptureLength: len(captured), Length: len(frame)}, captured)
	}
}

func hardwareAddress(ip net.IP) net.HardwareAddr { return append(net.HardwareAddr{2, 0}, ip...) }
