package quic

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/tls"
	"encoding/binary"

	"golang.org/x/crypto/chacha20"

	"retrylint/pcap/internal/stream"
	"retrylint/pcap/internal/tls/suite"
)

const (
	sampleSize    = aes.BlockSize
	maxNumberSize = 4
)

// keys open the packets that one side sends at one level (RFC 9001).
type keys struct {
	suite   suite.Suite
	version *version

	// The header key is headerBlock for AES. It survives key updates.
	headerKey   []byte
	headerBlock cipher.Block
	mask        [sampleSize]byte

	secret                  []byte
	previous, current, next *suite.Key
	phase                   byte

	// expected is one more than the highest packet number opened.
	expected uint64
}

func newKeys(cipherSuite suite.Suite, v *version, secret []byte) *keys {
	k := &keys{
		suite: cipherSuite, version: v, secret: secret, current: cipherSuite.DeriveKey(secret, v.labelPrefix),
		headerKey: cipherSuite.ExpandLabel(secret, v.labelPrefix+"hp", cipherSuite.KeySize),
	}
	if cipherSuite.Cipher != suite.ChaCha20 {
		k.headerBlock = suite.AES(k.headerKey)
	}
	return k
}

// initialKeys need no key log: they follow from the id that the client first
// chose for the server.
func initialKeys(v *version, from stream.Side, firstID []byte) *keys {
	cipherSuite, _ := suite.ByID(tls.TLS_AES_128_GCM_SHA256)
	extract := hmac.New(cipherSuite.Hash.New, []byte(v.salt))
	extract.Write(firstID)
	label := [...]string{stream.Client: "client in", stream.Server: "server in"}[from]
	return newKeys(cipherSuite, v, cipherSuite.ExpandLabel(extract.Sum(nil), label, cipherSuite.Hash.Size()))
}

// open returns the frames of a packet, in scratch, if it is authentic.
func (k *keys) open(scratch, protected []byte, numberAt int) (frames []byte, ok bool) {
	if len(protected) < numberAt+maxNumberSize+sampleSize {
		return nil, false
	}
	header, number := k.unmask(scratch[:0], protected, numberAt)
	open := func(key *suite.Key) bool {
		frames, ok = key.Open(header[len(header):], number, protected[len(header):], header)
		return ok
	}
	switch {
	case header[0]&longHeaderBit != 0 || header[0]&keyPhaseBit == k.phase:
		open(k.current)
	case k.previous != nil && open(k.previous):
	case open(k.nextKey()):
		k.previous, k.current, k.next = k.current, k.next, nil
		k.secret, k.phase = k.nextSecret(), k.phase^keyPhaseBit
	}
	if ok {
		k.expected = max(k.expected, number+1)
	}
	return frames, ok
}

func (k *keys) nextSecret() []byte {
	return k.suite.ExpandLabel(k.secret, k.version.labelPrefix+"ku", k.suite.Hash.Size())
}

func (k *keys) nextKey() *suite.Key {
	if k.next == nil {
		k.next = k.suite.DeriveKey(k.nextSecret(), k.version.labelPrefix)
	}
	return k.next
}

// unmask appends the header without its protection, and reads the packet number.
func (k *keys) unmask(header, protected []byte, numberAt int) (_ []byte, number uint64) {
	k.makeMask(protected[numberAt+maxNumberSize:][:sampleSize])
	header = append(header, protected[:numberAt]...)
	if header[0]&longHeaderBit != 0 {
		header[0] ^= k.mask[0] & 0x0f
	} else {
		header[0] ^= k.mask[0] & 0x1f
	}
	size := int(header[0]&3) + 1
	for i := range size {
		b := protected[numberAt+i] ^ k.mask[1+i]
		header, number = append(header, b), number<<8|uint64(b)
	}
	return header, expandNumber(number, size, k.expected)
}

func (k *keys) makeMask(sample []byte) {
	if k.headerBlock != nil {
		k.headerBlock.Encrypt(k.mask[:], sample)
		return
	}
	clear(k.mask[:])
	if keystream, err := chacha20.NewUnauthenticatedCipher(k.headerKey, sample[4:]); err == nil {
		keystream.SetCounter(binary.LittleEndian.Uint32(sample))
		keystream.XORKeyStream(k.mask[:], k.mask[:])
	}
}

// expandNumber returns the number nearest the expected one that ends in the
// bytes that were sent (RFC 9000, A.3).
func expandNumber(truncated uint64, size int, expected uint64) uint64 {
	window := uint64(1) << (8 * size)
	candidate := expected&^(window-1) | truncated
	switch {
	case candidate+window/2 <= expected:
		return candidate + window
	case candidate > expected+window/2 && candidate >= window:
		return candidate - window
	}
	return candidate
}
