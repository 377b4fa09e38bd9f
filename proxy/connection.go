package proxy

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"

	"retrylint/timeline"
)

// A connection is what the requests of one client connection share.
type connection struct {
	id     uint64
	client string
	opened timeline.Instant
	// used is set by the first request, under the recorder's lock.
	used bool
	// authority is the host and port of the tunnel, or "" outside one.
	authority string
	secure    bool
}

type connectionKey struct{}

func (s *Server) describeConnection(ctx context.Context, conn net.Conn) context.Context {
	secure, isTLS := conn.(*tls.Conn)
	if isTLS {
		conn = secure.NetConn()
	}
	var c connection
	if t, tunnelled := conn.(*tunnel); tunnelled {
		c = connection{id: t.outer.id, client: t.outer.client, opened: t.outer.opened, authority: t.authority, secure: isTLS}
	} else {
		c = connection{id: s.connections.Add(1), opened: s.recorder.now()}
		c.client, _, _ = net.SplitHostPort(conn.RemoteAddr().String())
	}
	return context.WithValue(ctx, connectionKey{}, &c)
}

func connectionOf(r *http.Request) *connection {
	return r.Context().Value(connectionKey{}).(*connection)
}
