package capture

import (
	"net/netip"
	"slices"
	"time"

	"retrylint/internal/netwrite"
)

// segmentSize is what fits in an Ethernet frame beside the usual TCP options.
const segmentSize = 1448

type side int

const (
	client side = iota
	server
)

// A wire is the network that all connections of a capture share.
type wire struct {
	*output
	packets *netwrite.Writer
	now     time.Time
}

// A tcpConn writes the packets of one connection.
type tcpConn struct {
	wire *wire
	// peers is by side.
	peers [2]netwrite.End
}

// dial opens the connection with this number.
func (w *wire) dial(number int, port uint16) *tcpConn {
	const firstPort, ports = 10_000, 50_000
	from := netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, 0, byte(1 + number/ports)}), uint16(firstPort+number%ports))
	to := netip.AddrPortFrom(netip.AddrFrom4([4]byte{192, 0, 2, 10}), port)
	c := &tcpConn{wire: w, peers: [2]netwrite.End{
		{Address: from, Next: uint32(number) * 2654435761},
		{Address: to, Next: uint32(number) * 40503},
	}}
	c.packet(client, netwrite.SYN, nil)
	c.packet(server, netwrite.SYN|netwrite.ACK, nil)
	c.packet(client, netwrite.ACK, nil)
	return c
}

// send writes data in segments. The peer acknowledges every eighth, as it does
// when its network card merges what it receives.
func (c *tcpConn) send(from side, data []byte) {
	count := 0
	for segment := range slices.Chunk(data, segmentSize) {
		count++
		flags := netwrite.ACK
		if count*segmentSize >= len(data) {
			flags |= netwrite.PSH
		}
		c.packet(from, flags, segment)
		if count%8 == 0 {
			c.packet(1-from, netwrite.ACK, nil)
		}
	}
}

func (c *tcpConn) close() {
	c.packet(client, netwrite.FIN|netwrite.ACK, nil)
	c.packet(server, netwrite.FIN|netwrite.ACK, nil)
	c.packet(client, netwrite.ACK, nil)
}

func (c *tcpConn) packet(from side, flags netwrite.Flags, payload []byte) {
	c.wire.packets.TCP(c.wire.now, c.peers[from].Send(&c.peers[1-from], flags, payload))
}
