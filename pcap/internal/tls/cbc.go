package tls

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"hash"

	"retrylint/pcap/internal/tls/suite"
)

// cbc is the block cipher protection of TLS 1.2, in either order of
// encrypting and authenticating (RFC 7366).
type cbc struct {
	block          cipher.Block
	mac            hash.Hash
	encryptThenMAC bool
	header         pseudoHeader
}

func newCBC(cipherSuite suite.Suite, key, macKey []byte, encryptThenMAC bool) *cbc {
	return &cbc{block: suite.AES(key), mac: hmac.New(cipherSuite.MAC.New, macKey), encryptThenMAC: encryptThenMAC}
}

func (p *cbc) open(dst, record []byte, sequence uint64) (byte, []byte, bool) {
	content, ok := record[headerSize:], true
	if p.encryptThenMAC {
		content, ok = p.verify(content, record, sequence)
	}
	if ok {
		content, ok = p.decrypt(dst, content)
	}
	if ok && !p.encryptThenMAC {
		content, ok = p.verify(content, record, sequence)
	}
	return record[0], content, ok
}

// verify checks and removes the MAC at the end of the content.
func (p *cbc) verify(content, record []byte, sequence uint64) ([]byte, bool) {
	size := len(content) - p.mac.Size()
	if size < 0 {
		return nil, false
	}
	p.mac.Reset()
	p.mac.Write(p.header.of(record, sequence, size))
	p.mac.Write(content[:size])
	return content[:size], hmac.Equal(p.mac.Sum(nil), content[size:])
}

// decrypt removes the leading IV and the trailing padding too.
func (p *cbc) decrypt(dst, content []byte) ([]byte, bool) {
	if len(content) < 2*aes.BlockSize || len(content)%aes.BlockSize != 0 {
		return nil, false
	}
	plain := dst[:len(content)-aes.BlockSize]
	cipher.NewCBCDecrypter(p.block, content[:aes.BlockSize]).CryptBlocks(plain, content[aes.BlockSize:])
	size := len(plain) - 1 - int(plain[len(plain)-1])
	return plain[:max(size, 0)], size >= 0
}

func (*cbc) plainSize([]byte) int { return 0 }
