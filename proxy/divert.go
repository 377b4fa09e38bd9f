package proxy

import (
	"errors"
	"net"
	"net/netip"
	"strconv"
	"sync"
	"syscall"
	"time"

	"retrylint/proxy/internal/scope"
)

// gateLife is how long a gate stays open after it was last asked for.
const gateLife = 30 * time.Second

// gates are the listeners for direct TLS and plain HTTP. Each stands for one
// destination, so a diverted connection need not say where it was going.
type gates struct {
	mu            sync.Mutex
	byDestination map[string]*gate
	ports         map[uint16]bool
	serving       sync.WaitGroup
}

type gate struct {
	*net.TCPListener
	port    uint16
	expires time.Time
}

// NoProxy is the user's NO_PROXY as a command should have it. Offline, it lists
// other machines only if the command's connections to them are redirected.
func (s *Server) NoProxy(redirected bool) string {
	return s.scope.NoProxy(s.options.Offline && !redirected)
}

// Divert returns the port of 127.0.0.1 that takes a TCP connection to a host,
// or 0 for one that is to be left alone.
func (s *Server) Divert(host string, port uint16) (uint16, error) {
	destination := net.JoinHostPort(host, strconv.Itoa(int(port)))
	switch {
	case port == 0, scope.IsLoopback(host) && s.listensOn(port):
		return 0, nil
	case scope.IsLoopback(host) && !s.scope.NamesLoopback(host, port):
		if port != dnsPort {
			s.ledger.add(loopback, destination)
		}
		return 0, nil
	case !s.options.Offline && lacksIPv6Route(host):
		// The client then tries its next address, as it would without us.
		return 0, syscall.ENETUNREACH
	}
	s.ledger.add(portInUse, strconv.Itoa(int(port)))
	return s.openGate(destination)
}

const dnsPort, quicPort = 53, 443

// Admit reports whether traffic that cannot be diverted may pass, and lists it.
// HTTP/3 may not, so that its client falls back on TCP.
func (s *Server) Admit(network, host string, port uint16) bool {
	isUDP := network == "udp"
	if scope.IsLoopback(host) || isUDP && port == dnsPort && !s.options.Offline {
		return true
	}
	destination := net.JoinHostPort(host, strconv.Itoa(int(port))) + "/" + network
	if s.options.Offline || isUDP && port == quicPort {
		s.ledger.add(refused, destination)
		return false
	}
	s.ledger.add(relayed, destination)
	return true
}

// lacksIPv6Route asks the kernel, since connecting a UDP socket sends nothing.
func lacksIPv6Route(host string) bool {
	address, err := netip.ParseAddr(host)
	if err != nil || !address.Is6() || address.IsLoopback() {
		return false
	}
	probe, err := net.DialUDP("udp6", nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(address, quicPort)))
	if err == nil {
		_ = probe.Close()
	}
	return err != nil
}

func (s *Server) listensOn(port uint16) bool {
	s.gates.mu.Lock()
	defer s.gates.mu.Unlock()
	return s.gates.ports[port] || int(port) == s.listener.Addr().(*net.TCPAddr).Port
}

func (s *Server) openGate(destination string) (uint16, error) {
	s.gates.mu.Lock()
	defer s.gates.mu.Unlock()
	if s.closing.Err() != nil {
		return 0, net.ErrClosed
	}
	g := s.gates.byDestination[destination]
	if g == nil {
		listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return 0, err
		}
		g = &gate{TCPListener: listener, port: uint16(listener.Addr().(*net.TCPAddr).Port)}
		s.gates.byDestination[destination], s.gates.ports[g.port] = g, true
		s.gates.serving.Go(func() { s.serveGate(g, destination) })
	}
	g.expires = time.Now().Add(gateLife)
	_ = g.SetDeadline(g.expires)
	return g.port, nil
}

func (s *Server) serveGate(g *gate, destination string) {
	for {
		socket, err := g.Accept()
		switch {
		case errors.Is(err, net.ErrClosed), err != nil && s.gates.retire(g, destination):
			return
		case err != nil:
			time.Sleep(10 * time.Millisecond) // Descriptors may come free.
		default:
			t := &tunnel{bufferedConn: buffered(socket), connection: s.newConnection(socket)}
			t.route, t.diverted = route{authority: destination, address: destination}, true
			s.gates.serving.Go(func() { s.carry(t) })
		}
	}
}

// retire closes a gate whose time is up.
func (all *gates) retire(g *gate, destination string) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	if time.Now().Before(g.expires) {
		return false
	}
	delete(all.byDestination, destination)
	delete(all.ports, g.port)
	_ = g.Close()
	return true
}

func (all *gates) close() {
	all.mu.Lock()
	for _, g := range all.byDestination {
		_ = g.Close()
	}
	all.mu.Unlock()
	all.serving.Wait()
}
