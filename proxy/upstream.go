package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"

	"retrylint/provider"
	"retrylint/timeline"
)

// An upstream reaches real servers, through the proxy that our own environment
// names, if any.
type upstream struct {
	dialer   net.Dialer
	roots    *x509.CertPool
	proxyFor func(*url.URL) (*url.URL, error)
	// plainGRPC speaks HTTP/2 without TLS, which web cannot negotiate.
	web, plainGRPC *http.Transport
}

func newUpstream(roots *x509.CertPool, isOwnAddress func(string) bool) *upstream {
	env := httpproxy.FromEnvironment()
	fallback := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	env.HTTPProxy, env.HTTPSProxy = cmp.Or(env.HTTPProxy, fallback), cmp.Or(env.HTTPSProxy, fallback)
	fromEnvironment := env.ProxyFunc()

	u := &upstream{dialer: net.Dialer{Timeout: peerTimeout}, roots: roots}
	u.proxyFor = func(target *url.URL) (*url.URL, error) {
		next, err := fromEnvironment(target)
		// A shell may still hold the variables that an earlier proxy printed.
		if next != nil && isOwnAddress(next.Host) {
			next = nil
		}
		return next, err
	}
	u.web, u.plainGRPC = u.newTransport(), u.newTransport()
	u.plainGRPC.Protocols = new(http.Protocols)
	u.plainGRPC.Protocols.SetUnencryptedHTTP2(true)
	return u
}

func (u *upstream) newTransport() *http.Transport {
	return &http.Transport{
		Proxy:                 func(r *http.Request) (*url.URL, error) { return u.proxyFor(r.URL) },
		DialContext:           u.dialer.DialContext,
		TLSClientConfig:       &tls.Config{RootCAs: u.roots},
		TLSHandshakeTimeout:   peerTimeout,
		ExpectContinueTimeout: time.Second,
		ForceAttemptHTTP2:     true,
		DisableCompression:    true,
		MaxIdleConns:          1024,
		MaxIdleConnsPerHost:   1024,
		IdleConnTimeout:       time.Minute,
	}
}

func (u *upstream) transportFor(e *timeline.Exchange) *http.Transport {
	if e.Request.Scheme == "http" && e.Protocol == timeline.HTTP2 && provider.IsGRPC(&e.Request) {
		return u.plainGRPC
	}
	return u.web
}

func (u *upstream) close() {
	u.web.CloseIdleConnections()
	u.plainGRPC.CloseIdleConnections()
}

// dialTunnel opens a byte stream to a host and port.
func (u *upstream) dialTunnel(ctx context.Context, authority string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, peerTimeout)
	defer cancel()
	next, err := u.proxyFor(&url.URL{Scheme: "https", Host: authority})
	switch {
	case err != nil:
		return nil, errors.New("the proxy variable of the environment is not a URL")
	case next == nil:
		return u.dialer.DialContext(ctx, "tcp", authority)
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
	return &tunnel{Conn: conn, reader: reader}, nil
}

type refusedTunnelError int

func (status refusedTunnelError) Error() string {
	return fmt.Sprintf("the upstream proxy answered %d", int(status))
}

// cause words an upstream failure. It repeats only errors that cannot quote
// the traffic.
func cause(err error) string {
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted (" + certificate.Err.Error() + "); name its CA in SSL_CERT_FILE"
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Error()
	}
	if refusal, ok := errors.AsType[refusedTunnelError](err); ok {
		return refusal.Error()
	}
	return "it, or the upstream proxy, gave no valid HTTP response"
}
