package link

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/gopacket/gopacket/layers"
)

func zeros(n int) string   { return strings.Repeat("\x00", n) }
func number(n int) string  { return string(binary.BigEndian.AppendUint16(nil, uint16(n))) }
func ether(typ int) string { return zeros(12) + number(typ) }

func ipv4Fragment(protocol byte, place int, payload string) string {
	return "\x45\x00" + number(20+len(payload)) + number(7) + number(place) + string([]byte{64, protocol, 0, 0, 10, 0, 0, 1, 10, 0, 0, 2}) + payload
}

func ipv4(protocol byte, payload string) string { return ipv4Fragment(protocol, 0, payload) }

func ipv6(length int, protocol byte, payload string) string {
	return "\x60" + zeros(3) + number(length) + string([]byte{protocol, 64}) + zeros(15) + "\x01" + zeros(15) + "\x02" + payload
}

func udp(port int, payload string) string {
	return number(9) + number(port) + number(8+len(payload)) + zeros(2) + payload
}

var (
	segment = number(9) + number(80) + zeros(8) + "\x50\x10" + zeros(6) + "data"
	inner   = ipv4(6, segment)
	snap    = "\xaa\xaa\x03" + zeros(3) + number(0x800)
)

const (
	wantIPv4 = "1 10.0.0.1:9 10.0.0.2:80 data 0"
	wantIPv6 = "1 [::1]:9 [::2]:80 data 0"
)

var frames = []struct {
	name       string
	link       layers.LinkType
	data, want string
}{
	{"Ethernet with padding", 1, ether(0x800) + inner + zeros(4), wantIPv4},
	{"two VLAN tags", 1, ether(0x88a8) + zeros(2) + number(0x8100) + zeros(2) + number(0x800) + inner, wantIPv4},
	{"PPPoE", 1, ether(0x8864) + zeros(6) + number(0x21) + inner, wantIPv4},
	{"MPLS", 1, ether(0x8847) + zeros(4) + "\x00\x00\x01\x00" + inner, wantIPv4},
	{"SLL with a long address", 113, zeros(4) + number(16) + zeros(8) + number(0x800) + inner, wantIPv4},
	{"SLL2", 276, number(0x800) + zeros(18) + inner, wantIPv4},
	{"BSD loopback", 0, "\x1e" + zeros(3) + ipv6(24, 6, segment), wantIPv6},
	{"NFLOG", 239, zeros(4) + "\x05\x00\x0a\x00x" + zeros(3) + "\x30\x00\x09\x00" + inner, wantIPv4},
	{"PKTAP", 258, "\x0c" + zeros(7) + "\x01" + zeros(3) + ether(0x800) + inner, wantIPv4},
	{"VXLAN", 101, ipv4(17, udp(4789, "\x08"+zeros(7)+ether(0x800)+inner)), wantIPv4},
	{"Geneve", 101, ipv4(17, udp(6081, zeros(2)+number(0x800)+zeros(4)+inner)), wantIPv4},
	{"ERSPAN", 101, ipv4(47, "\x10\x00"+number(0x88be)+zeros(12)+ether(0x800)+inner), wantIPv4},
	{"ERSPAN III", 101, ipv4(47, zeros(2)+number(0x22eb)+zeros(12)+ether(0x800)+inner), wantIPv4},
	{"PPP in GRE", 101, ipv4(47, zeros(2)+number(0x880b)+"\x21"+inner), wantIPv4},
	{"GTP", 101, ipv4(17, udp(2152, "\x30\xff"+number(len(inner))+zeros(4)+inner)), wantIPv4},
	{"L2TP", 101, ipv4(17, udp(1701, "\x00\x02"+zeros(4)+"\xff\x03"+number(0x21)+inner)), wantIPv4},
	{"L2TP with every option", 101, ipv4(17, udp(1701, "\x4a\x02"+zeros(10)+number(3)+zeros(3)+"\x21"+inner)), wantIPv4},
	{"NSH in VXLAN-GPE", 101, ipv4(17, udp(4790, "\x0c\x00\x00\x04"+zeros(4)+"\x00\x02\x02\x01"+zeros(4)+inner)), wantIPv4},
	{"NSH", 1, ether(0x894f) + "\x00\x06\x01\x03" + zeros(20) + ether(0x800) + inner, wantIPv4},
	{"EtherIP", 101, ipv4(97, "\x30\x00"+ether(0x800)+inner), wantIPv4},
	{"Ethernet in IP", 101, ipv4(143, ether(0x800)+inner), wantIPv4},
	{"FabricPath", 1, ether(0x8903) + zeros(2) + ether(0x800) + inner, wantIPv4},
	{"Arista's short time", 1, ether(0xd28b) + number(1) + number(0x20) + zeros(6) + number(0x800) + inner, wantIPv4},
	{"Arista's long time", 1, ether(0xd28b) + number(1) + number(0x110) + zeros(8) + number(0x800) + inner, wantIPv4},
	{"authentication header", 101, ipv4(51, "\x06\x01"+zeros(10)+segment), wantIPv4},
	{"PPP", 9, "\xff\x03" + number(0x21) + inner, wantIPv4},
	{"Cisco HDLC", 104, zeros(2) + number(0x800) + inner, wantIPv4},
	{"VN-Tag", 1, ether(0x8926) + zeros(4) + number(0x800) + inner, wantIPv4},
	{"provider backbone", 1, ether(0x88e7) + zeros(4) + ether(0x800) + inner, wantIPv4},
	{"802.3", 1, ether(len(snap+inner)) + snap + inner, wantIPv4},
	{"Wi-Fi with radiotap and a checksum", 127, zeros(2) + "\x08" + zeros(5) + "\x88\x01" + zeros(24) + snap + inner + zeros(4), wantIPv4},
	{"Wi-Fi with PPI", 192, zeros(2) + "\x08\x00\x69" + zeros(3) + "\x08\x02" + zeros(22) + snap + inner, wantIPv4},
	{"IPv4 in IPv6", 101, ipv6(44, 4, inner), wantIPv4},
	{"IPv6 options", 101, ipv6(32, 60, "\x06"+zeros(7)+segment), wantIPv6},
	{"IPv6 from segmentation offload", 101, ipv6(0, 6, segment), wantIPv6},
	{"cut by the snap length", 101, inner[:41], "1 10.0.0.1:9 10.0.0.2:80 d 3"},
	{"QUIC to a tunnel's port", 101, ipv4(17, number(443)+udp(4500, "quic data")[2:]), "2 10.0.0.1:443 10.0.0.2:4500 quic data 0"},
	{"UDP", 101, ipv4(17, udp(443, "quic")), "2 10.0.0.1:9 10.0.0.2:443 quic 0"},
}

func describe(d *Decoder, linkType layers.LinkType, frame string) string {
	var p Packet
	d.Decode(linkType, []byte(frame), &p)
	return fmt.Sprintf("%d %s %s %s %d", p.Kind, p.Src.AddrPort(), p.Dst.AddrPort(), p.Payload, p.Missing)
}

func TestDecode(t *testing.T) {
	for _, frame := range frames {
		if got := describe(&Decoder{}, frame.link, frame.data); got != frame.want {
			t.Errorf("%s: got %q, want %q", frame.name, got, frame.want)
		}
	}
}

func TestUnreadFramesSayWhy(t *testing.T) {
	for frame, want := range map[string]Kind{
		ether(0x806) + zeros(28):                                                                          Irrelevant,
		ether(0x800) + inner[:30]:                                                                         Malformed,
		ether(0x800) + ipv4(50, zeros(8)):                                                                 Opaque,
		ether(0x800) + ipv4(137, "\x00\x00\x01\x00"+inner):                                                Opaque,
		ether(0x800) + ipv4(17, udp(6635, "\x00\x00\x01\x00"+inner)):                                      Opaque,
		ether(0x8864) + zeros(6) + number(0x281) + "\x00\x00\x01\x00" + inner:                             Opaque,
		ether(0x8864) + zeros(6) + "\x0f\x00" + number(0x800) + inner:                                     Opaque,
		ether(0x800) + ipv4(17, udp(41641, "\x04"+zeros(3)+"peer\x07"+zeros(39))):                         WireGuard,
		ether(0x800) + ipv4(17, udp(51820, "\x04"+zeros(31))):                                             UDP,
		ether(0x800) + ipv4(17, udp(53, "\x04"+zeros(4)+"\x01"+zeros(6)+"\x03api\x04test"+zeros(30))):     UDP,
		ether(0x800) + ipv4(17, udp(1194, "\x30"+strings.Repeat("x", 60))):                                OpenVPN,
		ether(0x800) + ipv4(17, udp(443, "\x48\x00\x00\x01"+number(0)+number(9)+strings.Repeat("x", 60))): OpenVPN,
		ether(0x800) + ipv4(17, udp(443, "\x48"+strings.Repeat("x", 60))):                                 UDP,
		ether(0x800) + ipv4(17, udp(3544, ipv6(24, 6, segment))):                                          Opaque,
		ether(0x800) + ipv4(115, zeros(8)):                                                                Opaque,
		ether(0x800) + ipv4(17, udp(1701, number(3)+zeros(8))):                                            Opaque,
		ether(0x800) + ipv4(17, udp(1701, number(0xc802)+zeros(8))):                                       UDP,
		ether(0x800) + ipv4(17, udp(4500, number(1)+zeros(8))):                                            Opaque,
		ether(0x800) + ipv4(17, udp(4500, zeros(8))):                                                      UDP,
	} {
		var p Packet
		if new(Decoder).Decode(layers.LinkTypeEthernet, []byte(frame), &p); p.Kind != want {
			t.Errorf("%q is of kind %d, want %d", frame, p.Kind, want)
		}
	}
}

func TestFragmentsInAnyOrder(t *testing.T) {
	const more = 0x2000
	var d Decoder
	describe(&d, layers.LinkTypeRaw, ipv4Fragment(6, 2, segment[16:]))
	if got := describe(&d, layers.LinkTypeRaw, ipv4Fragment(6, more, segment[:16])); got != wantIPv4 {
		t.Errorf("IPv4: got %q", got)
	}
	describe(&d, layers.LinkTypeRaw, ipv6(24, 44, "\x06\x00"+number(1)+zeros(4)+segment[:16]))
	if got := describe(&d, layers.LinkTypeRaw, ipv6(16, 44, "\x06\x00"+number(16)+zeros(4)+segment[16:])); got != wantIPv6 {
		t.Errorf("IPv6: got %q", got)
	}
}

func FuzzFragments(f *testing.F) {
	f.Add([]byte(ipv4Fragment(6, 2, segment[16:])), []byte(ipv4Fragment(6, 0x2000, segment[:16])))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var d Decoder
		var p Packet
		d.Decode(layers.LinkTypeRaw, first, &p)
		if d.Decode(layers.LinkTypeRaw, second, &p); len(p.Payload) > len(first)+len(second) {
			t.Errorf("the payload has %d bytes that no frame had", len(p.Payload)-len(first)-len(second))
		}
	})
}

func FuzzDecode(f *testing.F) {
	for _, frame := range frames {
		f.Add(uint16(frame.link), []byte(frame.data))
	}
	f.Fuzz(func(t *testing.T, linkType uint16, frame []byte) {
		var p Packet
		if new(Decoder).Decode(layers.LinkType(linkType), frame, &p); len(p.Payload) > len(frame) || p.Missing < 0 {
			t.Errorf("%d bytes gave %+v", len(frame), p)
		}
	})
}
