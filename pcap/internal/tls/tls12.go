package tls

import (
	"encoding/binary"

	"retrylint/pcap/internal/stream"
	"retrylint/pcap/internal/tls/suite"
)

// epoch12 cuts a side's keys from the key block (RFC 5246, 6.3).
func (s *session) epoch12(from stream.Side) *epoch {
	master := s.masterSecret()
	if master == nil {
		return nil
	}
	s.decoder.sessions.remember(s.hello.Issued, master)
	macSize, ivSize := 0, 0
	switch s.suite.Cipher {
	case suite.AESGCM:
		ivSize = 4
	case suite.ChaCha20:
		ivSize = 12
	case suite.AESCBC:
		macSize = s.suite.MAC.Size()
	}
	block := s.suite.KeyBlock(master, s.hello.ClientRandom[:], s.hello.ServerRandom[:], 2*(macSize+s.suite.KeySize+ivSize))
	take := func(size int) []byte {
		part := block[int(from)*size:][:size]
		block = block[2*size:]
		return part
	}
	macKey, key, iv := take(macSize), take(s.suite.KeySize), take(ivSize)
	if s.suite.Cipher == suite.AESCBC {
		return &epoch{protection: newCBC(s.suite, key, macKey, s.hello.EncryptThenMAC)}
	}
	return &epoch{protection: &sealed12{key: s.suite.NewKey(key, iv), explicitNonce: s.suite.Cipher == suite.AESGCM}}
}

// sealed12 is the authenticated ciphers of TLS 1.2.
type sealed12 struct {
	key           *suite.Key
	explicitNonce bool
	header        pseudoHeader
}

const explicitNonceSize = 8

func (p *sealed12) open(dst, record []byte, sequence uint64) (byte, []byte, bool) {
	sealed, nonce := record[headerSize:], sequence
	if p.explicitNonce && len(sealed) >= explicitNonceSize {
		sealed, nonce = sealed[explicitNonceSize:], binary.BigEndian.Uint64(sealed)
	}
	plain, ok := p.key.Open(dst, nonce, sealed, p.header.of(record, sequence, p.plainSize(record)))
	return record[0], plain, ok
}

func (p *sealed12) plainSize(header []byte) int {
	size := recordSize(header) - headerSize - tagSize
	if p.explicitNonce {
		size -= explicitNonceSize
	}
	return max(0, size)
}

// A pseudoHeader is what TLS 1.2 authenticates beside a record's content.
type pseudoHeader [13]byte

func (h *pseudoHeader) of(record []byte, sequence uint64, size int) []byte {
	binary.BigEndian.PutUint64(h[:], sequence)
	copy(h[8:], record[:3])
	binary.BigEndian.PutUint16(h[11:], uint16(size))
	return h[:]
}
