package http1

import (
	"net/url"
	"strings"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

func (c *connection) upgrade(p *pending, at stream.Stamp) {
	c.abandonMessage(&c.readers[stream.Client], at)
	if strings.EqualFold(p.exchange.Response.Header.Get("upgrade"), "h2c") {
		p.exchange.Response, p.exchange.Received = timeline.Response{}, 0
		c.successor = c.shared.HTTP2(c.conn, p.exchange)
		return
	}
	if c.conn.Policy.ResponseBody(&p.exchange.Request, &p.exchange.Response).Socket {
		c.successor = newSocket(c.conn, p.exchange)
		return
	}
	c.successor = stream.Discard
	c.finish(p, stream.Server)
}

func (c *connection) awaitsTunnel() bool {
	return len(c.unanswered) == 1 && c.unanswered[0].isConnect()
}

func (c *connection) openTunnel(p *pending, at stream.Stamp) {
	server := (&url.URL{Host: p.exchange.Request.Host}).Hostname()
	c.abandonMessage(&c.readers[stream.Client], at)
	c.finish(p, stream.Server)
	inner := c.conn.Tunnel(server)
	c.successor = tunnel{c.shared.Tunnel(inner), inner}
}

// A tunnel is the transport of the connection inside it.
type tunnel struct {
	stream.Handler
	conn *stream.Conn
}

func (t tunnel) Data(from stream.Side, data []byte, at stream.Stamp) {
	t.conn.Active(from, at)
	t.Handler.Data(from, data, at)
}

func (c *connection) keepEarly(data []byte, at stream.Stamp) {
	if c.early == nil {
		c.early = &partial{began: at}
	}
	if len(c.early.data) < maxHead {
		c.early.data = append(c.early.data, data...)
	}
}

func (c *connection) replayEarly() {
	if early := c.early; early != nil {
		c.early = nil
		c.Data(stream.Client, early.data, early.began)
	}
}
