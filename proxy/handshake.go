package proxy

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"retrylint/timeline"
)

var webProtocols = []string{"h2", "http/1.1", "http/1.0"}

// privatePorts carry another protocol in TLS, often under a private CA: SMTP,
// LDAP, DNS, FTP, IMAP, POP3, PostgreSQL, AMQP, Redis, Bolt, MQTT, Kafka, Cassandra, MongoDB.
var privatePorts = []string{
	"465", "636", "853", "990", "993", "995", "5432", "5671", "6379", "6380", "7687", "8883",
	"9092", "9093", "9094", "9096", "9098", "9142", "27017",
}

// openTLS takes the TLS off a tunnel, unless its hello shows that it is not for
// us to read. It returns what is inside.
func (s *Server) openTLS(t *tunnel) opening {
	_ = t.SetDeadline(time.Now().Add(peerTimeout))
	defer t.SetDeadline(time.Time{}) //nolint:errcheck // It fails only once closed.
	hello := t.peekHello()
	if hello == nil {
		return foreignOpening
	}
	name, port := timeline.SplitHost(t.route.authority)
	if t.diverted && hello.ServerName != "" {
		t.route.authority = net.JoinHostPort(strings.ToLower(hello.ServerName), port)
	}
	offersWeb := slices.ContainsFunc(hello.SupportedProtos, func(protocol string) bool { return slices.Contains(webProtocols, protocol) })
	switch {
	case s.passes(t.host(), t.route, t.diverted):
		return privateOpening
	case !offersWeb && (len(hello.SupportedProtos) > 0 || t.usesPort(privatePorts)):
		return foreignOpening
	}
	t.hangUpOnServer()
	t.tlsClient = tlsClientOf(t.host(), hello)
	secure := tls.Server(t.bufferedConn, &tls.Config{
		NextProtos: webProtocols,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			return s.authority.certificateFor(cmp.Or(hello.ServerName, name))
		},
	})
	if err := secure.Handshake(); err != nil {
		s.noteFailedHandshake(t, err)
		return noOpening
	}
	_ = t.SetDeadline(time.Time{})
	t.bufferedConn = buffered(secure)
	shookHands := time.Now()
	inside := httpOpening
	if !offersWeb {
		inside = s.awaitOpening(t)
	} else if t.await(1, idleTimeout) != nil {
		inside = noOpening
	}
	if inside == noOpening {
		s.noteUnused(t, time.Since(shookHands) < rejectionTime)
	}
	return inside
}

// peekHello returns nil for bytes that are no hello, and leaves them to be read again.
func (t *tunnel) peekHello() (hello *tls.ClientHelloInfo) {
	var seen bytes.Buffer
	_ = tls.Server(eavesdropper{t, io.TeeReader(t.reader, &seen)}, &tls.Config{
		GetConfigForClient: func(info *tls.ClientHelloInfo) (*tls.Config, error) {
			hello = info
			return nil, errors.ErrUnsupported
		},
	}).Handshake()
	t.reader = bufio.NewReader(io.MultiReader(&seen, t.reader))
	return hello
}

// An eavesdropper is a connection that never answers.
type eavesdropper struct {
	net.Conn
	reader io.Reader
}

func (e eavesdropper) Read(p []byte) (int, error) { return e.reader.Read(p) }
func (eavesdropper) Write(p []byte) (int, error)  { return len(p), nil }

// A tlsClient tells one TLS library's connections to a host from another's.
type tlsClient struct{ host, fingerprint string }

func tlsClientOf(host string, hello *tls.ClientHelloInfo) tlsClient {
	// Browsers add suites of this form at random.
	const grease = 0x0a0a
	suites := slices.DeleteFunc(slices.Clone(hello.CipherSuites), func(suite uint16) bool { return suite&0x0f0f == grease })
	return tlsClient{host, fmt.Sprint(suites, hello.SupportedProtos)}
}

// rejectionTime is how soon a client that dislikes a certificate hangs up. One
// that connects ahead of need keeps the connection for much longer.
const rejectionTime = time.Second

func (s *Server) noteFailedHandshake(t *tunnel, err error) {
	failure, isNetwork := errors.AsType[*net.OpError](err)
	switch hungUp := isNetwork && (failure.Op == "read" || failure.Op == "write") || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); {
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, net.ErrClosed):
	case hungUp:
		s.noteUnused(t, true)
	default:
		s.ledger.add(distrusting, t.host())
	}
}

// noteUnused is for a client that hung up with neither an alert nor a request.
func (s *Server) noteUnused(t *tunnel, promptly bool) {
	name, _ := timeline.SplitHost(t.route.authority)
	switch witness := s.options.Witness; {
	case witness != nil && witness.Rejected(name):
		s.ledger.add(distrusting, t.host())
	case s.stopping.Load():
	case promptly:
		s.ledger.met(t.tlsClient, false)
	default:
		s.ledger.add(silent, t.host())
	}
}
