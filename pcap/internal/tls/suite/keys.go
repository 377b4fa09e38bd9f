package suite

import (
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"encoding/binary"
	"slices"
)

// nonceSize is the same for every authenticated cipher of TLS.
const nonceSize = 12

// ExpandLabel is HKDF-Expand-Label of TLS 1.3, with an empty context.
func (s Suite) ExpandLabel(secret []byte, label string, size int) []byte {
	const prefix = "tls13 "
	info := string([]byte{0, byte(size), byte(len(prefix) + len(label))}) + prefix + label + "\x00"
	return must(hkdf.Expand(s.Hash.New, secret, info, size))
}

// KeyBlock is the key expansion of TLS 1.2 (RFC 5246, 6.3).
func (s Suite) KeyBlock(master, clientRandom, serverRandom []byte, size int) []byte {
	seed := slices.Concat([]byte("key expansion"), serverRandom, clientRandom)
	mac := hmac.New(s.Hash.New, master)
	var block []byte
	for chain := seed; len(block) < size; {
		mac.Reset()
		mac.Write(chain)
		chain = mac.Sum(nil)
		mac.Reset()
		mac.Write(chain)
		mac.Write(seed)
		block = mac.Sum(block)
	}
	return block[:size]
}

// A Key opens numbered records or packets, whose number makes their nonce.
type Key struct {
	aead      cipher.AEAD
	iv, nonce [nonceSize]byte
}

// NewKey pads a short iv with zeros.
func (s Suite) NewKey(key, iv []byte) *Key {
	k := &Key{aead: s.aead(key)}
	copy(k.iv[:], iv)
	return k
}

// DeriveKey makes the key of a TLS 1.3 secret. QUIC has a prefix for its labels.
func (s Suite) DeriveKey(secret []byte, prefix string) *Key {
	return s.NewKey(s.ExpandLabel(secret, prefix+"key", s.KeySize), s.ExpandLabel(secret, prefix+"iv", nonceSize))
}

// Open appends the plaintext to dst, if the sealed bytes are authentic.
func (k *Key) Open(dst []byte, number uint64, sealed, additional []byte) ([]byte, bool) {
	k.nonce = k.iv
	binary.BigEndian.PutUint64(k.nonce[4:], binary.BigEndian.Uint64(k.iv[4:])^number)
	plain, err := k.aead.Open(dst, k.nonce[:], sealed, additional)
	return plain, err == nil
}
