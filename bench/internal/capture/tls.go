package capture

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"retrylint/bench/internal/workload"
)

// TLS is HTTP1 inside TLS 1.3. Its keys are fresh each time, whatever the seed.
func TLS(file, keys io.Writer) Recording {
	config, err := newTLSConfig(keys)
	if err != nil {
		p := newPcap(file, openHTTP1)
		p.check(err)
		return p
	}
	return newPcap(file, func(w *wire, number int) session {
		return http1Session{handshake(w.dial(number, 443), config)}
	})
}

// newTLSConfig suits both ends: it trusts its own certificate.
func newTLSConfig(keys io.Writer) (*tls.Config, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{DNSNames: []string{workload.Host}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AddCert(certificate)
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}},
		RootCAs:      roots, ServerName: workload.Host, NextProtos: []string{"http/1.1"},
		MinVersion: tls.VersionTLS13, CurvePreferences: []tls.CurveID{tls.X25519},
		SessionTicketsDisabled: true, KeyLogWriter: keys,
	}, nil
}

// A tlsConn is both ends of a real TLS connection.
type tlsConn struct {
	*tcpConn
	ends [2]*tls.Conn
	// mutex keeps the two ends of the handshake from writing packets at once.
	mutex       sync.Mutex
	established bool
}

func handshake(tcp *tcpConn, config *tls.Config) *tlsConn {
	c := &tlsConn{tcpConn: tcp}
	near, far := net.Pipe()
	c.ends = [2]*tls.Conn{tls.Client(tap{near, c, client}, config), tls.Server(tap{far, c, server}, config)}
	serverDone := make(chan error)
	go func() { serverDone <- c.ends[server].Handshake() }()
	err := c.ends[client].Handshake()
	tcp.wire.check(errors.Join(err, <-serverDone))
	c.established = true
	return c
}

func (c *tlsConn) send(from side, data []byte) {
	_, err := c.ends[from].Write(data)
	c.wire.check(err)
}

// A tap records what one end writes. After the handshake nobody reads it.
type tap struct {
	net.Conn
	owner *tlsConn
	from  side
}

func (t tap) Write(records []byte) (int, error) {
	t.owner.mutex.Lock()
	t.owner.tcpConn.send(t.from, records)
	t.owner.mutex.Unlock()
	if t.owner.established {
		return len(records), nil
	}
	return t.Conn.Write(records)
}
