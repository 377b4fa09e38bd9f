package quic

import (
	"net/netip"

	"retrylint/pcap/internal/stream"
)

// maxRoutes is how many of a connection's latest ids and addresses are known.
const maxRoutes = 64

// A route leads to a connection by the id that a side puts on its packets or,
// without an id, by the client's address. Ids come first, since one socket can
// carry many connections and a client can change its address.
type route struct {
	server, client netip.AddrPort
	from           stream.Side
	idSize         uint8
	id             [maxIDSize]byte
}

func idRoute(server netip.AddrPort, from stream.Side, id []byte) route {
	r := route{server: server, from: from, idSize: uint8(len(id))}
	copy(r.id[:], id)
	return r
}

type router struct {
	routes map[route]*connection
	// idSizes says which sizes to try, as a short header does not state its own.
	idSizes [maxIDSize + 1]bool
}

// add records an id that the side may put on its packets.
func (r *router) add(c *connection, from stream.Side, id []byte) {
	if len(id) > 0 {
		r.idSizes[len(id)] = true
		r.set(idRoute(c.conn.Server(), from, id), c)
	}
}

// move records the client's latest address.
func (r *router) move(c *connection, client netip.AddrPort) {
	c.path = client
	r.set(route{server: c.conn.Server(), client: client}, c)
}

func (r *router) set(key route, c *connection) {
	if r.routes[key] == c {
		return
	}
	r.routes[key], c.routes = c, append(c.routes, key)
	// The first route is the client's address, which most packets depend on.
	if len(c.routes) > maxRoutes {
		r.unset(c.routes[1], c)
		c.routes = append(c.routes[:1], c.routes[2:]...)
	}
}

func (r *router) unset(key route, c *connection) {
	if r.routes[key] == c {
		delete(r.routes, key)
	}
}

func (r *router) remove(c *connection) {
	for _, key := range c.routes {
		r.unset(key, c)
	}
}

func (r *router) byID(src, dst netip.AddrPort, id []byte) (*connection, stream.Side) {
	if c := r.routes[idRoute(dst, stream.Client, id)]; c != nil {
		return c, stream.Client
	}
	return r.routes[idRoute(src, stream.Server, id)], stream.Server
}

func (r *router) byAddress(src, dst netip.AddrPort) (*connection, stream.Side) {
	if c := r.routes[route{server: dst, client: src}]; c != nil {
		return c, stream.Client
	}
	return r.routes[route{server: src, client: dst}], stream.Server
}

func (r *router) byShortHeader(src, dst netip.AddrPort, payload []byte) (*connection, stream.Side) {
	for size := min(maxIDSize, len(payload)-1); size > 0; size-- {
		if r.idSizes[size] {
			if c, from := r.byID(src, dst, payload[1:][:size]); c != nil {
				return c, from
			}
		}
	}
	return r.byAddress(src, dst)
}
