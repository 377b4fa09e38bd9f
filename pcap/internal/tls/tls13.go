package tls

import (
	"bytes"

	"retrylint/pcap/internal/keylog"
	"retrylint/pcap/internal/tls/suite"
)

// sealed13 is the protection of TLS 1.3.
type sealed13 struct {
	suite  suite.Suite
	secret []byte
	key    *suite.Key
}

func newEpoch13(cipherSuite suite.Suite, secret []byte) *epoch {
	return &epoch{protection: &sealed13{cipherSuite, secret, cipherSuite.DeriveKey(secret, "")}}
}

func (s *session) epoch13(label keylog.Label) *epoch {
	secret := s.decoder.log.Secret(label, s.hello.ClientRandom)
	if secret == nil || s.suite.KeySize == 0 {
		return nil
	}
	return newEpoch13(s.suite, secret)
}

// next returns the epoch that follows a KeyUpdate, which only TLS 1.3 has.
func (e *epoch) next() *epoch {
	p, isTLS13 := e.protection.(*sealed13)
	if !isTLS13 {
		return e
	}
	next := newEpoch13(p.suite, p.suite.ExpandLabel(p.secret, "traffic upd", p.suite.Hash.Size()))
	next.proven = e.proven
	return next
}

func (p *sealed13) open(dst, record []byte, sequence uint64) (byte, []byte, bool) {
	plain, ok := p.key.Open(dst, sequence, record[headerSize:], record[:headerSize])
	plain = bytes.TrimRight(plain, "\x00")
	if !ok || len(plain) == 0 {
		return 0, nil, false
	}
	return plain[len(plain)-1], plain[:len(plain)-1], true
}

// plainSize assumes no padding, which is off in every common library.
func (*sealed13) plainSize(header []byte) int {
	return max(0, recordSize(header)-headerSize-1-tagSize)
}
