package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	socks "golang.org/x/net/proxy"

	"retrylint/proxy/internal/scope"
	"retrylint/timeline"
)

// A route is the way to a server.
type route struct {
	// authority is the server's name and port.
	authority string
	// address is where a diverted client was connecting, or "" if we are to look
	// the name up. The client may know better than DNS, as with curl --resolve.
	address string
	// proxy is the URL of a proxy of its own that a diverted client was calling, or "".
	proxy string
}

// isLocal reports whether the route stays on this machine.
func (r route) isLocal() bool {
	name, _ := timeline.SplitHost(cmp.Or(r.address, r.authority))
	return scope.IsLoopback(name) && r.proxy == ""
}

// onward returns the route for a request that treats this route's end as a proxy.
func (r route) onward(request *http.Request, authority string) route {
	if r.address == "" {
		return route{authority: authority}
	}
	next := url.URL{Scheme: "http", Host: r.address}
	credentials := http.Request{Header: http.Header{"Authorization": request.Header["Proxy-Authorization"]}}
	if user, password, sent := credentials.BasicAuth(); sent {
		next.User = url.UserPassword(user, password)
	}
	return route{authority: authority, proxy: next.String()}
}

// nextProxy returns the proxy through which a route reaches a URL, or nil.
func (u *upstream) nextProxy(r route, target *url.URL) (*url.URL, error) {
	if r.proxy != "" {
		return url.Parse(r.proxy)
	}
	return u.proxyFor(target)
}

// dial connects to a host and port, which is a route's server or its proxy.
func (u *upstream) dial(ctx context.Context, r route, authority string) (net.Conn, error) {
	if r.address == "" || authority != r.authority {
		return u.dialer.DialContext(ctx, "tcp", authority)
	}
	conn, err := u.dialer.DialContext(ctx, "tcp", r.address)
	// The client would have gone on to the other address of localhost.
	name, port := timeline.SplitHost(r.address)
	if other := map[string]string{"::1": "127.0.0.1", "127.0.0.1": "::1"}[name]; err != nil && other != "" {
		if conn, otherErr := u.dialer.DialContext(ctx, "tcp", net.JoinHostPort(other, port)); otherErr == nil {
			return conn, nil
		}
	}
	return conn, err
}

// dialTunnel opens a byte stream to a server.
func (u *upstream) dialTunnel(ctx context.Context, r route) (net.Conn, error) {
	authority := r.authority
	ctx, cancel := context.WithTimeout(ctx, peerTimeout)
	defer cancel()
	next, err := u.nextProxy(r, &url.URL{Scheme: "https", Host: authority})
	switch {
	case r.address != "", err == nil && next == nil:
		// A diverted client was going there directly, as a database's must.
		return u.dial(ctx, r, authority)
	case err != nil:
		return nil, errors.New("the proxy variable of the environment is not a URL")
	case strings.HasPrefix(next.Scheme, "socks5"):
		dialer, err := socks.FromURL(next, &u.dialer)
		if err != nil {
			return nil, err
		}
		return dialer.(socks.ContextDialer).DialContext(ctx, "tcp", authority)
	}
	conn, err := u.dialer.DialContext(ctx, "tcp", net.JoinHostPort(next.Hostname(), cmp.Or(next.Port(), next.Scheme)))
	if err != nil {
		return nil, err
	}
	if next.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: next.Hostname(), RootCAs: u.roots})
	}
	return connectThrough(ctx, conn, next.User, authority)
}

// connectThrough asks the proxy at the other end of conn for a tunnel.
func connectThrough(ctx context.Context, conn net.Conn, user *url.Userinfo, authority string) (net.Conn, error) {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: authority}, Host: authority, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	_ = request.Write(conn) // A failure shows when the answer is read.
	reader := bufio.NewReader(conn)
	response, err := http.ReadResponse(reader, request) //nolint:bodyclose // The body is the tunnel.
	if err == nil && response.StatusCode != http.StatusOK {
		err = refusedTunnelError(response.StatusCode)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return &bufferedConn{conn, reader}, nil
}

type refusedTunnelError int

func (status refusedTunnelError) Error() string {
	return fmt.Sprintf("the upstream proxy answered %d", int(status))
}
