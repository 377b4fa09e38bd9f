package proxy

import (
	"context"
	"net"
	"net/http"

	"retrylint/timeline"
)

// A connection is what the requests of one client connection share.
type connection struct {
	id     uint64
	client string
	// port is the client's own.
	port   uint16
	opened timeline.Instant
	// used is set by the first request, under the recorder's lock.
	used   bool
	socket net.Conn

	// route leads where the client meant the connection to go. It is zero for
	// one that was meant for the proxy itself.
	route route
	// diverted says that the client does not know of the proxy.
	diverted bool
	// tlsClient is zero unless we took the client's TLS off.
	tlsClient tlsClient
}

func (c *connection) secure() bool { return c.tlsClient != tlsClient{} }

type connectionKey struct{}

func (s *Server) newConnection(socket net.Conn) connection {
	peer := socket.RemoteAddr().(*net.TCPAddr)
	return connection{id: s.connections.Add(1), client: peer.IP.String(), port: uint16(peer.Port), opened: s.recorder.now(), socket: socket}
}

func (s *Server) describeConnection(ctx context.Context, conn net.Conn) context.Context {
	if t, tunnelled := conn.(*tunnel); tunnelled {
		return context.WithValue(ctx, connectionKey{}, &t.connection)
	}
	return context.WithValue(ctx, connectionKey{}, new(s.newConnection(conn)))
}

func connectionOf(r *http.Request) *connection {
	return r.Context().Value(connectionKey{}).(*connection)
}
