package proxy

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"retrylint/provider"
	"retrylint/timeline"
)

// maxTransports bounds the servers to which connections are kept.
const maxTransports = 512

// An upstream reaches real servers, through the proxy that our own environment
// names, if any.
type upstream struct {
	dialer   net.Dialer
	roots    *x509.CertPool
	proxyFor func(*url.URL) (*url.URL, error)

	mu         sync.Mutex
	transports map[transportKey]*http.Transport
	// wantCertificate has the names of the servers that asked for a client's, and is
	// false for those that then did without.
	wantCertificate map[string]bool
}

// A transportKey keeps apart the connections that may not stand in for each other.
type transportKey struct {
	route
	// plainGRPC speaks HTTP/2 without TLS, which cannot be negotiated.
	plainGRPC bool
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
	return u
}

func (u *upstream) newTransport(key transportKey) *http.Transport {
	name, _ := timeline.SplitHost(key.authority)
	transport := &http.Transport{
		Proxy: func(r *http.Request) (*url.URL, error) {
			if err := refuseResend(r.Context()); err != nil {
				return nil, err
			}
			return u.nextProxy(key.route, r.URL)
		},
		DialContext: func(ctx context.Context, _, authority string) (net.Conn, error) {
			return u.dial(ctx, key.route, authority)
		},
		TLSClientConfig:       u.tlsConfig(name),
		TLSHandshakeTimeout:   peerTimeout,
		ExpectContinueTimeout: time.Second,
		ForceAttemptHTTP2:     true,
		DisableCompression:    true,
		MaxIdleConnsPerHost:   1024,
		IdleConnTimeout:       time.Minute,
	}
	if key.plainGRPC {
		transport.Protocols = new(http.Protocols)
		transport.Protocols.SetUnencryptedHTTP2(true)
	}
	return transport
}

// tlsConfig notes whether a server asks for a certificate, of which we have none.
func (u *upstream) tlsConfig(name string) *tls.Config {
	return &tls.Config{RootCAs: u.roots, GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		u.mu.Lock()
		defer u.mu.Unlock()
		if _, known := u.wantCertificate[name]; !known {
			setBounded(&u.wantCertificate, name, true)
		}
		return new(tls.Certificate), nil
	}}
}

// waiveCertificate notes that a server has answered without one.
func (u *upstream) waiveCertificate(authority string) {
	name, _ := timeline.SplitHost(authority)
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.wantCertificate[name] {
		u.wantCertificate[name] = false
	}
}

func (u *upstream) askedForCertificate(authority string) bool {
	name, _ := timeline.SplitHost(authority)
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.wantCertificate[name]
}

func (u *upstream) transportFor(r route, e *timeline.Exchange) *http.Transport {
	key := transportKey{r, e.Request.Scheme == "http" && e.Protocol == timeline.HTTP2 && provider.IsGRPC(&e.Request)}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.transports[key] == nil {
		if len(u.transports) == maxTransports {
			u.forgetTransports()
		}
		setBounded(&u.transports, key, u.newTransport(key))
	}
	return u.transports[key]
}

func (u *upstream) forgetTransports() {
	for _, transport := range u.transports {
		transport.CloseIdleConnections()
	}
	clear(u.transports)
}

func (u *upstream) close() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.forgetTransports()
}

// explain words a failure to reach a server. In TLS 1.3, one that misses a
// certificate says so only after the handshake, and often just hangs up.
func (u *upstream) explain(authority string, err error) string {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); !untrusted && u.askedForCertificate(authority) {
		return certificateAdvice(authority)
	}
	return cause(err)
}

func certificateAdvice(authority string) string {
	name, _ := timeline.SplitHost(authority)
	return "it asks for a client certificate, which cannot pass through the proxy; " +
		"to leave it alone, set NO_PROXY=" + name + " or name only the other hosts with --host"
}

// isAlert reports whether the peer ended a TLS connection with a complaint.
func isAlert(err error) bool {
	failure, isNetwork := errors.AsType[*net.OpError](err)
	return isNetwork && failure.Op == "remote error"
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
	if errors.Is(err, errNotResent) {
		return errNotResent.Error()
	}
	if refusal, ok := errors.AsType[refusedTunnelError](err); ok {
		return refusal.Error()
	}
	return "it, or the upstream proxy, gave no valid HTTP response"
}
