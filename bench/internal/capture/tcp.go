package capture

import (
	"net"
	"slices"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
)

// segmentSize is what fits in an Ethernet frame beside the usual TCP options.
const segmentSize = 1448

type side int

const (
	client side = iota
	server
)

type packetWriter interface {
	WritePacket(gopacket.CaptureInfo, []byte) error
}

// A wire is the network that all connections of a capture share.
type wire struct {
	*output
	packets packetWriter
	frame   gopacket.SerializeBuffer
	now     time.Time
}

// A tcpConn writes the packets of one connection. Its arrays are by side.
type tcpConn struct {
	wire    *wire
	address [2]net.IP
	port    [2]layers.TCPPort
	next    [2]uint32
}

// dial opens the connection with this number.
func (w *wire) dial(number int, port layers.TCPPort) *tcpConn {
	const firstPort, ports = 10_000, 50_000
	c := &tcpConn{
		wire:    w,
		address: [2]net.IP{{10, 0, 0, byte(1 + number/ports)}, {192, 0, 2, 10}},
		port:    [2]layers.TCPPort{layers.TCPPort(firstPort + number%ports), port},
		next:    [2]uint32{uint32(number) * 2654435761, uint32(number) * 40503},
	}
	c.packet(client, layers.TCP{SYN: true}, nil)
	c.packet(server, layers.TCP{SYN: true, ACK: true}, nil)
	c.packet(client, layers.TCP{ACK: true}, nil)
	return c
}

// send writes data in segments. The peer acknowledges every eighth, as it does
// when its network card merges what it receives.
func (c *tcpConn) send(from side, data []byte) {
	count := 0
	for segment := range slices.Chunk(data, segmentSize) {
		count++
		c.packet(from, layers.TCP{ACK: true, PSH: count*segmentSize >= len(data)}, segment)
		if count%8 == 0 {
			c.packet(1-from, layers.TCP{ACK: true}, nil)
		}
	}
}

func (c *tcpConn) close() {
	c.packet(client, layers.TCP{FIN: true, ACK: true}, nil)
	c.packet(server, layers.TCP{FIN: true, ACK: true}, nil)
	c.packet(client, layers.TCP{ACK: true}, nil)
}

func (c *tcpConn) packet(from side, tcp layers.TCP, payload []byte) {
	to, w := 1-from, c.wire
	ethernet := layers.Ethernet{
		SrcMAC: net.HardwareAddr{2, 0, 0, 0, 0, byte(from)}, DstMAC: net.HardwareAddr{2, 0, 0, 0, 0, byte(to)},
		EthernetType: layers.EthernetTypeIPv4,
	}
	ip := layers.IPv4{Version: 4, TTL: 64, Id: uint16(c.next[from]), Protocol: layers.IPProtocolTCP, SrcIP: c.address[from], DstIP: c.address[to]}
	tcp.SrcPort, tcp.DstPort, tcp.Seq, tcp.Window = c.port[from], c.port[to], c.next[from], 65535
	if tcp.ACK {
		tcp.Ack = c.next[to]
	}
	c.next[from] += uint32(len(payload))
	if tcp.SYN || tcp.FIN {
		c.next[from]++
	}
	w.check(tcp.SetNetworkLayerForChecksum(&ip))
	options := gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}
	w.check(gopacket.SerializeLayers(w.frame, options, &ethernet, &ip, &tcp, gopacket.Payload(payload)))
	frame := w.frame.Bytes()
	w.check(w.packets.WritePacket(gopacket.CaptureInfo{Timestamp: w.now, CaptureLength: len(frame), Length: len(frame)}, frame))
}
