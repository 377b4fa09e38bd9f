package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http/httptrace"
	"sync"
)

var errNotResent = errors.New("the server reset the request")

// A delivery follows one request to its server. Go's transport sends a request
// again by itself after a reset, and the server would then see an attempt that
// the client never made.
type delivery struct {
	cancel context.CancelCauseFunc

	mu sync.Mutex
	// conn is the latest connection that the request was given, if it still has one.
	conn net.Conn
	// sentOn is the one on which it was last written.
	sentOn net.Conn
	sends  int
}

type deliveryKey struct{}

// follow returns the context for the request. The caller must call cancel.
func (d *delivery) follow(ctx context.Context) context.Context {
	ctx, d.cancel = context.WithCancelCause(context.WithValue(ctx, deliveryKey{}, d))
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { d.setConn(nil) },
		GotConn: func(info httptrace.GotConnInfo) {
			if d.setConn(info.Conn); d.wouldResend() {
				d.cancel(errNotResent)
			}
		},
		WroteHeaders: func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.sentOn = d.conn
			d.sends++
		},
	})
}

func (d *delivery) setConn(conn net.Conn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.conn = conn
}

// wouldResend lets a request move once from an HTTP/2 connection to another, as
// when the server retires a connection and says that it has not begun on this.
func (d *delivery) wouldResend() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	secure, isTLS := d.sentOn.(*tls.Conn)
	moved := d.sends == 1 && isTLS && secure.ConnectionState().NegotiatedProtocol == "h2" && d.conn != d.sentOn
	return d.sends > 0 && !moved
}

// mayHaveArrived reports whether the server may have seen the request.
func (d *delivery) mayHaveArrived() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.conn != nil || d.sends > 0
}

// refuseResend stops an HTTP/1 request before it is given another connection,
// where a cancellation would come too late.
func refuseResend(ctx context.Context) error {
	d, followed := ctx.Value(deliveryKey{}).(*delivery)
	if !followed {
		return nil
	}
	if d.setConn(nil); d.wouldResend() {
		return errNotResent
	}
	return nil
}
