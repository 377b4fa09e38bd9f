package proxy

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"retrylint/timeline"
)

// lastWords lets a closing proxy read the alert of a client that has just exited.
const lastWords = 100 * time.Millisecond

// A tunnel is a client's connection to some server, after CONNECT or a diversion.
type tunnel struct {
	*bufferedConn
	connection
	// server is the other side, or serverErr why there is none, once it has been dialled.
	server    *bufferedConn
	serverErr error
}

func (t *tunnel) host() string { return tunnelHost(t.route.authority) }

// tunnelHost guesses the scheme from the port, to name a host as requests do.
func tunnelHost(authority string) string {
	return timeline.CanonicalHost("http", timeline.CanonicalHost("https", authority))
}

// serveConnect opens a tunnel. One that is not to be read is dialled first, so
// that the client learns of a failure as from any proxy.
func (s *Server) serveConnect(w http.ResponseWriter, r *http.Request) {
	t := &tunnel{connection: *connectionOf(r)}
	t.route, t.diverted, t.tlsClient = t.route.onward(r, r.Host), false, tlsClient{}
	passes := s.passes(t.host(), t.route, false)
	if passes && s.dial(s.closing, t) != nil {
		s.ledger.add(outOfScope, t.host())
		s.ledger.failed(t.host(), cause(t.serverErr))
		http.Error(w, "retrylint: "+cause(t.serverErr), http.StatusBadGateway)
		return
	}
	conn, stream, err := http.NewResponseController(w).Hijack()
	if err != nil {
		t.hangUpOnServer()
		http.Error(w, "retrylint: CONNECT needs HTTP/1.1", http.StatusHTTPVersionNotSupported)
		return
	}
	t.bufferedConn = &bufferedConn{conn, stream.Reader}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 Connection established\r\n\r\n")
	if passes {
		s.relay(t, passedThrough)
	} else {
		s.carry(t)
	}
}

// passes reports whether traffic to a host is sent on unread.
func (s *Server) passes(host string, r route, diverted bool) bool {
	if s.scope.Watches(host) || s.isOwnAddress(r.authority) {
		return false
	}
	return !s.options.Offline || r.isLocal() && (diverted || s.scope.Exempts(host))
}

// mayDial reports whether a tunnel's server may be contacted.
func (s *Server) mayDial(t *tunnel) bool {
	return !s.options.Offline || t.route.isLocal()
}

// carry takes over a tunnel, and does with it what its first bytes call for.
func (s *Server) carry(t *tunnel) {
	socket := t.socket
	defer context.AfterFunc(s.closing, func() { time.AfterFunc(lastWords, func() { _ = socket.Close() }) })()
	opening := s.awaitOpening(t)
	if opening == tlsOpening {
		opening = s.openTLS(t)
	}
	switch opening {
	case httpOpening:
		t.hangUpOnServer()
		if !s.opened.offer(t) {
			_ = t.Close()
		}
	case privateOpening:
		s.relay(t, passedThrough)
	case foreignOpening, tlsOpening:
		s.relay(t, relayed)
	case noOpening:
		t.hangUpOnServer()
		_ = t.Close()
	}
}

// dial connects to the tunnel's server, once, in TLS if we took the client's off.
func (s *Server) dial(ctx context.Context, t *tunnel) error {
	if t.server != nil || t.serverErr != nil {
		return t.serverErr
	}
	var server net.Conn
	if server, t.serverErr = s.upstream.dialTunnel(ctx, t.route); t.serverErr != nil {
		return t.serverErr
	}
	if t.secure() {
		name, _ := timeline.SplitHost(t.route.authority)
		config := s.upstream.tlsConfig(name)
		config.ServerName = name
		secure := tls.Client(server, config)
		ctx, cancel := context.WithTimeout(ctx, peerTimeout)
		defer cancel()
		if t.serverErr = secure.HandshakeContext(ctx); t.serverErr != nil {
			_ = server.Close()
			return t.serverErr
		}
		server = secure
	}
	t.server = buffered(server)
	return nil
}

func (t *tunnel) hangUpOnServer() {
	if t.server != nil {
		_ = t.server.Close()
	}
	t.server, t.serverErr = nil, nil
}

// relay joins a tunnel to its server until both have ended, and lists it.
func (s *Server) relay(t *tunnel, list listing) {
	defer t.Close()
	defer t.hangUpOnServer()
	switch {
	case list == passedThrough:
		s.ledger.add(passedThrough, t.host())
	case s.mayDial(t):
		s.ledger.add(relayed, t.route.authority)
	default:
		s.ledger.add(refused, t.route.authority)
		return
	}
	if err := s.dial(s.closing, t); err != nil {
		s.ledger.failed(t.host(), s.upstream.explain(t.route.authority, err))
		return
	}
	server := t.server
	defer context.AfterFunc(s.closing, func() { _, _ = t.socket.Close(), server.Close() })()
	var copies sync.WaitGroup
	copies.Go(func() { _ = pour(server, t.bufferedConn) })
	if err := pour(t.bufferedConn, server); isAlert(err) {
		s.ledger.failed(t.host(), s.upstream.explain(t.route.authority, err))
	}
	copies.Wait()
}

// pour passes one side's end on as a half close, since an answer may still be coming.
func pour(to, from *bufferedConn) error {
	if _, err := from.reader.WriteTo(to.Conn); err != nil {
		_ = to.Close()
		return err
	}
	_ = to.CloseWrite()
	_ = to.SetReadDeadline(time.Now().Add(idleTimeout))
	return nil
}
