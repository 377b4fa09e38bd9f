package analyze

import (
	"net/netip"

	"retrylint/timeline"
)

// maxServers bounds the addresses that are remembered.
const maxServers = 1 << 14

// sealed counts the encrypted connections in scope that went unread.
type sealed struct {
	inScope int
	// unnamed began before the capture, so only their address is known. Under a
	// scope of names, they count if a host in scope was seen at that address.
	unnamed map[netip.AddrPort]int
	servers map[netip.AddrPort]bool
	latest  netip.AddrPort
}

func (s *sealed) note(note timeline.Note, inScope bool) {
	address, err := netip.ParseAddrPort(note.Host)
	if inScope || err != nil || len(s.unnamed) == maxServers {
		s.inScope++
		return
	}
	if s.unnamed == nil {
		s.unnamed = map[netip.AddrPort]int{}
	}
	s.unnamed[address]++
}

// observe takes the address of a host in scope.
func (s *sealed) observe(server netip.AddrPort) {
	if server == s.latest || len(s.servers) == maxServers {
		return
	}
	if s.servers == nil {
		s.servers = map[netip.AddrPort]bool{}
	}
	s.latest, s.servers[server] = server, true
}

func (s *sealed) count() int {
	count := s.inScope
	for address, connections := range s.unnamed {
		if s.servers[address] {
			count += connections
		}
	}
	return count
}
