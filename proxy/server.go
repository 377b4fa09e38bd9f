// Package proxy is an intercepting HTTP proxy that injects the faults of a plan
// and records what the client does about them.
package proxy

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"retrylint/provider"
	"retrylint/proxy/fault"
	"retrylint/proxy/internal/scope"
	"retrylint/proxy/mockapi"
	"retrylint/proxy/replay"
	"retrylint/timeline"
)

// peerTimeout is how long a client may take over a handshake or a request head,
// and an upstream server over a connection.
const peerTimeout = 30 * time.Second

// idleTimeout is longer than the waits after which clients reuse a connection.
const idleTimeout = 10 * time.Minute

// Options say what a Server does.
type Options struct {
	// Address is the "host:port" or port to listen on. The host defaults to the
	// loopback interface, and the port to a free one.
	Address string
	// Target, if set, is where requests go that are addressed to the proxy itself.
	Target *url.URL
	// InScope says which hosts to intercept. Nil means all.
	InScope func(host string) bool
	// Hosts are the globs that the user has named. They beat NO_PROXY, and bring
	// a loopback port's connections to the proxy.
	Hosts []string
	// Witness may be nil.
	Witness Witness

	// Plan chooses the faults. Nil means none.
	Plan fault.Plan
	// ThrottleSignIn shows token requests to the plan too.
	ThrottleSignIn bool
	Dialects       *provider.Set
	// Provider names the dialect of replies; "" chooses by request.
	Provider string

	// Offline answers every request without an upstream, whatever Writes says, and
	// holds those for which no answer can be made up.
	Offline bool
	Writes  WritePolicy
	// TokenLife is how long a made-up token is said to last; 0 is five minutes.
	TokenLife time.Duration
	// Replay holds the answers to prefer to any other, and Record gets those that
	// are given. Either may be nil.
	Replay, Record *replay.Recording
	// UpstreamRoots verify upstream servers. Nil means the system's.
	UpstreamRoots *x509.CertPool

	// Sink gets the exchanges of the hosts in scope.
	Sink timeline.Sink
	// Observe, if set, hears of each just before Sink, one at a time.
	Observe func(Passage)
}

// A Witness is inside the client, and knows what the wire does not show.
type Witness interface {
	// CallSite returns the code that sent a request, or nil.
	CallSite(timeline.Sending) *timeline.CodeLocation
	// Rejected reports whether a client found fault with the certificate of a name or address.
	Rejected(name string) bool
}

// A Server is a running proxy.
type Server struct {
	options   Options
	authority *authority
	upstream  *upstream
	recorder  *recorder
	player    *replay.Player
	ledger    ledger
	scope     *scope.Scope

	listener net.Listener
	// opened hands intercepted tunnels back to the HTTP server.
	opened *tunnelListener
	http   *http.Server
	gates  gates

	connections atomic.Uint64
	stopping    atomic.Bool
	planMu      sync.Mutex

	// closing is cancelled by Close, which then waits to lock handlers.
	closing  context.Context
	cancel   context.CancelFunc
	handlers sync.RWMutex
}

// Start listens and serves until Close.
func Start(options Options) (*Server, error) {
	authority, err := newAuthority()
	if err != nil {
		return nil, fmt.Errorf("cannot make a certificate authority: %w", err)
	}
	host, port, err := net.SplitHostPort(options.Address)
	if err != nil {
		port = options.Address
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fmt.Errorf("cannot start the proxy: %w", err)
	}
	s := &Server{options: options, authority: authority, listener: listener, recorder: newRecorder(options.Sink, options.Dialects)}
	s.closing, s.cancel = context.WithCancel(context.Background())
	if options.Replay != nil {
		s.player = options.Replay.Play(cmp.Or(options.TokenLife, mockapi.DefaultTokenLife))
	}
	s.scope = scope.New(options.InScope, options.Hosts, noProxy())
	s.gates.byDestination, s.gates.ports = map[string]*gate{}, map[uint16]bool{}
	s.opened = newTunnelListener(listener.Addr())
	s.upstream = newUpstream(options.UpstreamRoots, s.isOwnAddress)
	s.http = &http.Server{
		Handler:           http.HandlerFunc(s.serve),
		ReadHeaderTimeout: peerTimeout,
		IdleTimeout:       idleTimeout,
		Protocols:         new(http.Protocols),
		BaseContext:       func(net.Listener) context.Context { return s.closing },
		ConnContext:       s.describeConnection,
		ErrorLog:          silentLog(),
	}
	s.http.Protocols.SetHTTP1(true)
	s.http.Protocols.SetHTTP2(true)
	s.http.Protocols.SetUnencryptedHTTP2(true)
	// Serve outlasts passing errors, and returns once Close is called.
	go func() { _ = s.http.Serve(listener) }()
	go func() { _ = s.http.Serve(s.opened) }()
	return s, nil
}

// noProxy joins both spellings, since clients differ in which they read.
func noProxy() string {
	if lower, upper := os.Getenv("no_proxy"), os.Getenv("NO_PROXY"); lower != upper {
		return lower + "," + upper
	}
	return os.Getenv("NO_PROXY")
}

// silentLog keeps net/http's complaints, which may quote traffic, off the terminal.
func silentLog() *log.Logger { return log.New(io.Discard, "", 0) }

// Address returns the host and port at which a local client reaches the proxy.
func (s *Server) Address() string {
	address := *s.listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return address.String()
}

// Exposed reports whether other machines may reach the proxy.
func (s *Server) Exposed() bool { return !s.listener.Addr().(*net.TCPAddr).IP.IsLoopback() }

// Certificate returns the certificate that clients must trust.
func (s *Server) Certificate() *x509.Certificate { return s.authority.certificate }

// Pin identifies the key of every intercepted host, for clients that can trust
// a key without a change to a trust store.
func (s *Server) Pin() string { return s.authority.hostPin }

// Inspect calls f with the time, while nothing is being given to the sink.
func (s *Server) Inspect(f func(now timeline.Instant)) { s.recorder.inspect(f) }

// ExpectHangUps says that the client is being stopped, so that a connection
// that it breaks off means nothing.
func (s *Server) ExpectHangUps() { s.stopping.Store(true) }

// Close drops every connection. The sink gets nothing after it returns.
func (s *Server) Close() Account {
	s.cancel()
	_ = s.http.Close()
	_, _ = s.listener.Close(), s.opened.Close() // Serve may not have begun.
	s.gates.close()
	s.handlers.Lock()
	defer s.handlers.Unlock()
	s.upstream.close()
	return s.ledger.account()
}

func (s *Server) isOwnAddress(authority string) bool {
	host, port, _ := net.SplitHostPort(authority)
	ownHost, ownPort, _ := net.SplitHostPort(s.Address())
	return port == ownPort && (host == ownHost || host == "localhost")
}
