package proxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"net"
	"sync"
	"time"
)

// maxCachedCertificates bounds the memory of a proxy that meets endless hosts.
const maxCachedCertificates = 1000

// An authority signs the certificates of intercepted hosts. Its key exists
// only in memory, so it is worthless once the proxy has stopped.
type authority struct {
	certificate  *x509.Certificate
	key, hostKey *ecdsa.PrivateKey
	// hostPin is the base64 SHA-256 of the public key that all hosts share.
	hostPin string

	mu     sync.Mutex
	issued map[string]*tls.Certificate
}

func newAuthority() (*authority, error) {
	a := &authority{issued: map[string]*tls.Certificate{}}
	var err error
	if a.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	if a.hostKey, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	hostPublic, err := x509.MarshalPKIXPublicKey(a.hostKey.Public())
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(hostPublic)
	a.hostPin = base64.StdEncoding.EncodeToString(digest[:])

	template := &x509.Certificate{
		// Verifiers look an issuer up by name, so no two runs may share one.
		Subject:   pkix.Name{CommonName: "retrylint temporary CA " + rand.Text()[:8]},
		NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(0, 0, 90),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, a.key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	a.certificate, err = x509.ParseCertificate(der)
	return a, err
}

// certificateFor returns a certificate for a host name or IP address.
func (a *authority) certificateFor(host string) (*tls.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if certificate, found := a.issued[host]; found {
		return certificate, nil
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{Organization: []string{"retrylint"}},
		NotBefore: a.certificate.NotBefore, NotAfter: a.certificate.NotAfter,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, a.hostKey.Public(), a.key)
	if err != nil {
		return nil, err
	}
	if len(a.issued) == maxCachedCertificates {
		clear(a.issued)
	}
	a.issued[host] = &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.hostKey}
	return a.issued[host], nil
}
