// Package suite describes TLS cipher suites and derives their keys.
package suite

import (
	"crypto"
	"crypto/aes"
	"crypto/cipher"
	_ "crypto/sha1" // The hashes of the suites register themselves.
	_ "crypto/sha256"
	_ "crypto/sha512"

	"golang.org/x/crypto/chacha20poly1305"
)

// A Cipher is a way of protecting records.
type Cipher uint8

// The supported ciphers.
const (
	AESGCM Cipher = iota
	ChaCha20
	AESCBC
)

// A Suite is the part of a cipher suite that matters once the secrets are
// known. How they were agreed does not.
type Suite struct {
	Cipher  Cipher
	KeySize int
	// Hash derives keys. MAC authenticates the records of AESCBC.
	Hash, MAC crypto.Hash
}

// ByID returns the suite with this number in the IANA registry.
func ByID(id uint16) (suite Suite, supported bool) {
	switch id {
	case 0x1301, 0x009c, 0x009e, 0x00a0, 0x00a2, 0x00a4, 0x00a6, 0x00a8, 0x00aa, 0x00ac, 0xc02b, 0xc02d, 0xc02f, 0xc031, 0xd001:
		return Suite{AESGCM, 16, crypto.SHA256, 0}, true
	case 0x1302, 0x009d, 0x009f, 0x00a1, 0x00a3, 0x00a5, 0x00a7, 0x00a9, 0x00ab, 0x00ad, 0xc02c, 0xc02e, 0xc030, 0xc032, 0xd002:
		return Suite{AESGCM, 32, crypto.SHA384, 0}, true
	case 0x1303, 0xcca8, 0xcca9, 0xccaa, 0xccab, 0xccac, 0xccad, 0xccae:
		return Suite{ChaCha20, 32, crypto.SHA256, 0}, true
	case 0x002f, 0x0030, 0x0031, 0x0032, 0x0033, 0x0034, 0x008c, 0x0090, 0x0094, 0xc004, 0xc009, 0xc00e, 0xc013, 0xc018, 0xc035:
		return Suite{AESCBC, 16, crypto.SHA256, crypto.SHA1}, true
	case 0x0035, 0x0036, 0x0037, 0x0038, 0x0039, 0x003a, 0x008d, 0x0091, 0x0095, 0xc005, 0xc00a, 0xc00f, 0xc014, 0xc019, 0xc036:
		return Suite{AESCBC, 32, crypto.SHA256, crypto.SHA1}, true
	case 0x003c, 0x003e, 0x003f, 0x0040, 0x0067, 0x006c, 0x00ae, 0x00b2, 0x00b6, 0xc023, 0xc025, 0xc027, 0xc029, 0xc037:
		return Suite{AESCBC, 16, crypto.SHA256, crypto.SHA256}, true
	case 0x003d, 0x0068, 0x0069, 0x006a, 0x006b, 0x006d:
		return Suite{AESCBC, 32, crypto.SHA256, crypto.SHA256}, true
	case 0x00af, 0x00b3, 0x00b7, 0xc024, 0xc026, 0xc028, 0xc02a, 0xc038:
		return Suite{AESCBC, 32, crypto.SHA384, crypto.SHA384}, true
	}
	return Suite{}, false
}

// aead returns the suite's authenticated cipher, for a key of KeySize.
func (s Suite) aead(key []byte) cipher.AEAD {
	if s.Cipher == ChaCha20 {
		return must(chacha20poly1305.New(key))
	}
	return must(cipher.NewGCM(AES(key)))
}

// AES returns the block cipher, for a key of a suite's KeySize.
func AES(key []byte) cipher.Block { return must(aes.NewCipher(key)) }

// must is for calls that fail only on a wrong size. Sizes come from the table
// of suites, never from the capture.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
