package qpack

import (
	"encoding/binary"
	"errors"

	"golang.org/x/net/http2/hpack"
)

var (
	errShort     = errors.New("qpack: the data ends too soon")
	errMalformed = errors.New("qpack: malformed data")
)

// A cursor reads the integers and strings that QPACK takes from HPACK. After
// its first error it reads only zeros.
type cursor struct {
	data []byte
	err  error
}

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.data, c.err = nil, err
	}
}

// peek returns the next byte, whose high bits say what follows.
func (c *cursor) peek() byte {
	if len(c.data) == 0 {
		c.fail(errShort)
		return 0
	}
	return c.data[0]
}

// integer reads a number that starts in the low bits of the next byte.
func (c *cursor) integer(bits int) uint64 {
	mask := byte(1<<bits - 1)
	prefix := c.peek() & mask
	if c.err != nil {
		return 0
	}
	c.data = c.data[1:]
	if prefix < mask {
		return uint64(prefix)
	}
	rest, size := binary.Uvarint(c.data)
	switch {
	case size == 0:
		c.fail(errShort)
	case size < 0 || rest >= 1<<62:
		c.fail(errMalformed)
	default:
		c.data = c.data[size:]
		return uint64(mask) + rest
	}
	return 0
}

// text reads a string whose length starts in the low bits of the next byte,
// under a bit that says whether it is Huffman coded.
func (c *cursor) text(bits int) string {
	huffman := c.peek()&(1<<bits) != 0
	size := c.integer(bits)
	if size > uint64(len(c.data)) {
		c.fail(errShort)
		return ""
	}
	raw := c.data[:size]
	c.data = c.data[size:]
	if !huffman {
		return string(raw)
	}
	text, err := hpack.HuffmanDecodeToString(raw)
	if err != nil {
		c.fail(errMalformed)
	}
	return text
}
