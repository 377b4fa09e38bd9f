package seccomp

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// sizeofAddress6 is the least that Linux takes for a sockaddr_in6: all but its scope.
const sizeofAddress6 = 24

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// readAddress returns an invalid address for any but an IP one.
func (c *call) readAddress(pointer, size uint64) (netip.AddrPort, error) {
	if pointer == 0 {
		return netip.AddrPort{}, nil
	}
	raw, err := c.read(pointer, int(min(uint32(size), unix.SizeofSockaddrInet6)))
	return decodeAddress(raw), err
}

func decodeAddress(raw []byte) netip.AddrPort {
	if len(raw) < unix.SizeofSockaddrInet4 {
		return netip.AddrPort{}
	}
	var ip netip.Addr
	switch family := binary.LittleEndian.Uint16(raw); {
	case family == unix.AF_INET:
		ip = netip.AddrFrom4([4]byte(raw[4:]))
	case family == unix.AF_INET6 && len(raw) >= sizeofAddress6:
		ip = netip.AddrFrom16([16]byte(raw[8:])).Unmap()
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(raw[2:]))
}

func encodeAddress(family int, address netip.AddrPort) []byte {
	raw := binary.LittleEndian.AppendUint16(nil, uint16(family))
	raw = binary.BigEndian.AppendUint16(raw, address.Port())
	ip := address.Addr().As16()
	if family == unix.AF_INET {
		return append(append(raw, ip[12:]...), make([]byte, 8)...)
	}
	return append(append(append(raw, 0, 0, 0, 0), ip[:]...), 0, 0, 0, 0)
}

// loopbackAddress reaches a port of 127.0.0.1 from a socket of either family.
func loopbackAddress(family int, port uint16) unix.Sockaddr {
	if family == unix.AF_INET {
		return &unix.SockaddrInet4{Addr: loopback.As4(), Port: int(port)}
	}
	return &unix.SockaddrInet6{Addr: loopback.As16(), Port: int(port)}
}

func addressOf(address unix.Sockaddr) netip.AddrPort {
	switch a := address.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(a.Addr), uint16(a.Port))
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(a.Addr).Unmap(), uint16(a.Port))
	}
	return netip.AddrPort{}
}
