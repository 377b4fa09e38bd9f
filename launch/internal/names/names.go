// Package names answers DNS queries with made-up addresses, and knows the name
// behind each, so that a command can run with no network.
package names

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

// madeUp is set aside for benchmarks (RFC 2544), so an address that escapes us
// leads to nobody's server.
var madeUp = netip.MustParsePrefix("198.18.0.0/15")

// A Book holds the addresses given out. The zero value is ready for use.
type Book struct {
	mu        sync.Mutex
	last      netip.Addr
	addresses map[string]netip.Addr
	names     map[netip.Addr]string
}

// Address returns the made-up address of a name.
func (b *Book) Address(name string) netip.Addr {
	name = strings.ToLower(strings.TrimSuffix(name, "."))
	// A server may bind to its own machine's name.
	if own, _ := os.Hostname(); name == "localhost" || strings.HasSuffix(name, ".localhost") || strings.EqualFold(name, own) {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if address, known := b.addresses[name]; known {
		return address
	}
	if b.last = b.last.Next(); !madeUp.Contains(b.last) {
		b.last, b.addresses, b.names = madeUp.Addr().Next(), map[string]netip.Addr{}, map[netip.Addr]string{}
	}
	b.addresses[name], b.names[b.last] = b.last, name
	return b.last
}

// Name returns the name behind a made-up address, and any other address as text.
func (b *Book) Name(address netip.Addr) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if name, known := b.names[address]; known {
		return name
	}
	return address.String()
}

// Serve answers the queries that come to a socket, until it is closed.
func (b *Book) Serve(socket net.PacketConn) {
	query := make([]byte, 4096)
	for {
		n, from, err := socket.ReadFrom(query)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if answer, err := b.answer(query[:n]); err == nil {
			_, _ = socket.WriteTo(answer, from) // The resolver asks again.
		}
	}
}

// answer gives each name one IPv4 address and no other record. It may not be
// cached, since it means nothing after this run.
func (b *Book) answer(query []byte) ([]byte, error) {
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil {
		return nil, err
	}
	question, err := parser.Question()
	if err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{
		ID: header.ID, Response: true, Authoritative: true, RecursionDesired: header.RecursionDesired, RecursionAvailable: true,
		Questions: []dnsmessage.Question{question},
	}
	if question.Type == dnsmessage.TypeA {
		reply.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
			Body:   &dnsmessage.AResource{A: b.Address(question.Name.String()).As4()},
		}}
	}
	return reply.Pack()
}

var hostsFile = net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
	return nil, errors.ErrUnsupported
}}

// Local returns the address that the hosts file gives a name, if it has one.
func Local(name string) (address netip.Addr, found bool) {
	addresses, _ := hostsFile.LookupNetIP(context.Background(), "ip", name)
	if len(addresses) == 0 {
		return netip.Addr{}, false
	}
	return addresses[0].Unmap(), true
}
