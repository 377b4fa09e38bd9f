package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"retrylint/timeline"
)

// tlsHandshake is the first byte of a TLS connection.
const tlsHandshake = 0x16

// lastWords lets a closing proxy read the alert of a client that has just exited.
const lastWords = 100 * time.Millisecond

// A tunnel is a client's connection after CONNECT.
type tunnel struct {
	net.Conn
	// reader holds what the client sent ahead of our answer.
	reader *bufio.Reader
	// authority is the host and port asked for.
	authority string
	// outer is the connection on which CONNECT came.
	outer *connection
}

func (t *tunnel) Read(p []byte) (int, error) { return t.reader.Read(p) }

// serveConnect opens a tunnel: to our own HTTP server if the host is to be
// intercepted, and otherwise to the host.
func (s *Server) serveConnect(w http.ResponseWriter, r *http.Request) {
	host := tunnelHost(r.Host)
	var server net.Conn
	if !s.inScope(host) && !s.isOwnAddress(r.Host) && !s.options.Offline {
		s.ledger.reached(host, outOfScope)
		var err error
		if server, err = s.upstream.dialTunnel(s.closing, r.Host); err != nil {
			s.ledger.failed(host, cause(err))
			http.Error(w, "retrylint: "+cause(err), http.StatusBadGateway)
			return
		}
		defer server.Close()
	}
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, "retrylint: CONNECT needs HTTP/1.1", http.StatusHTTPVersionNotSupported)
		return
	}
	client := &tunnel{Conn: conn, reader: buffered.Reader, authority: r.Host, outer: connectionOf(r)}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 Connection established\r\n\r\n")
	if server != nil {
		defer context.AfterFunc(s.closing, func() { _, _ = conn.Close(), server.Close() })()
		splice(client, server)
	} else if s.intercept(client) {
		return
	}
	_ = conn.Close()
}

// tunnelHost guesses the scheme from the port, to name a host as requests do.
func tunnelHost(authority string) string {
	return timeline.CanonicalHost("http", timeline.CanonicalHost("https", authority))
}

// intercept hands the tunnel to the HTTP server, and reports whether it could.
// Some clients tunnel plain HTTP too, so the first byte decides about TLS.
func (s *Server) intercept(client *tunnel) bool {
	_ = client.SetDeadline(time.Now().Add(peerTimeout))
	defer context.AfterFunc(s.closing, func() { _ = client.SetDeadline(time.Now().Add(lastWords)) })()
	first, err := client.reader.Peek(1)
	if err != nil {
		return false
	}
	var conn net.Conn = client
	if first[0] == tlsHandshake {
		secure := tls.Server(client, s.tlsConfig(client.authority))
		if err := secure.Handshake(); err != nil {
			if !errors.Is(err, os.ErrDeadlineExceeded) {
				s.ledger.reached(tunnelHost(client.authority), brokeOffHandshake)
			}
			return false
		}
		s.ledger.reached(tunnelHost(client.authority), shookHands)
		conn = secure
	}
	_ = client.SetDeadline(time.Time{})
	return s.opened.offer(conn)
}

func (s *Server) tlsConfig(authority string) *tls.Config {
	return &tls.Config{
		NextProtos: []string{"h2", "http/1.1"},
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			host, _, _ := net.SplitHostPort(authority)
			return s.authority.certificateFor(cmp.Or(hello.ServerName, host))
		},
	}
}

// splice copies both ways until both have ended. One side's end is passed on as
// a half close, since an answer may still be coming.
func splice(client *tunnel, server net.Conn) {
	var copies sync.WaitGroup
	relay := func(to net.Conn, from io.Reader) {
		_, err := io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil {
			_ = half.CloseWrite()
			_ = to.SetReadDeadline(time.Now().Add(idleTimeout))
			return
		}
		_ = to.Close()
	}
	copies.Go(func() { relay(server, client) })
	relay(client.Conn, server)
	copies.Wait()
}

// A tunnelListener is a net.Listener whose connections are offered to it.
type tunnelListener struct {
	address net.Addr
	conns   chan net.Conn
	closed  chan struct{}
	once    sync.Once
}

func newTunnelListener(address net.Addr) *tunnelListener {
	return &tunnelListener{address: address, conns: make(chan net.Conn), closed: make(chan struct{})}
}

func (l *tunnelListener) offer(conn net.Conn) bool {
	select {
	case l.conns <- conn:
		return true
	case <-l.closed:
		return false
	}
}

func (l *tunnelListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *tunnelListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *tunnelListener) Addr() net.Addr { return l.address }
