package launch

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"syscall"

	"retrylint/launch/internal/names"
)

// maxUnreadable bounds the programs that are named as unreadable.
const maxUnreadable = 20

// A router puts the questions of seccomp and the hooks to the proxy, with each
// made-up address turned back into its name.
type router struct {
	proxy Proxy
	book  names.Book
	// nameServer is nil unless names are answered locally.
	nameServer *net.UDPConn

	mu         sync.Mutex
	unreadable []string
}

func (r *router) open(proxy Proxy, answerNames bool) (err error) {
	r.proxy = proxy
	if !answerNames {
		return nil
	}
	if r.nameServer, err = net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}); err != nil {
		return fmt.Errorf("cannot start a name server: %w", err)
	}
	go r.book.Serve(r.nameServer)
	return nil
}

func (r *router) close() {
	if r.nameServer != nil {
		_ = r.nameServer.Close()
	}
}

// nameServerPort is 0 when names are not answered locally.
func (r *router) nameServerPort() uint16 {
	if r.nameServer == nil {
		return 0
	}
	return r.nameServer.LocalAddr().(*net.UDPAddr).AddrPort().Port()
}

func (r *router) Divert(to netip.AddrPort) (uint16, error) {
	return r.proxy.Divert(r.book.Name(to.Addr()), to.Port())
}

func (r *router) Admit(network string, to netip.AddrPort) error {
	if !r.proxy.Admit(network, r.book.Name(to.Addr()), to.Port()) {
		return syscall.ENETUNREACH
	}
	return nil
}

// DivertHost is Divert for a hook, which may have a name in place of an address.
func (r *router) DivertHost(host string, port uint16) (uint16, error) {
	address, err := netip.ParseAddr(host)
	if err != nil {
		var known bool
		if address, known = names.Local(host); !known {
			return r.proxy.Divert(host, port)
		}
	}
	return r.Divert(netip.AddrPortFrom(address.Unmap(), port))
}

// Resolve returns a made-up address, or an invalid one for a name that the
// program is to look up itself.
func (r *router) Resolve(name string) netip.Addr {
	if r.nameServer == nil {
		return netip.Addr{}
	}
	if _, known := names.Local(name); known {
		return netip.Addr{}
	}
	return r.book.Address(name)
}

func (r *router) Unreadable(program string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.unreadable) < maxUnreadable && !slices.Contains(r.unreadable, program) {
		r.unreadable = append(r.unreadable, program)
	}
}

func (r *router) unreadablePrograms() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.unreadable)
}
