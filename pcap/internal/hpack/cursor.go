package hpack

import "encoding/binary"

// A Cursor reads integers and strings. After its first error it reads only zeros.
type Cursor struct {
	Data []byte
	Err  error
}

// Fail ends the reading, unless an earlier error has.
func (c *Cursor) Fail(err error) {
	if c.Err == nil {
		c.Data, c.Err = nil, err
	}
}

// Peek returns the next byte, whose high bits say what follows.
func (c *Cursor) Peek() byte {
	if len(c.Data) == 0 {
		c.Fail(ErrShort)
		return 0
	}
	return c.Data[0]
}

// Integer reads a number that starts in the low bits of the next byte.
func (c *Cursor) Integer(bits int) uint64 {
	mask := byte(1<<bits - 1)
	prefix := c.Peek() & mask
	if c.Err != nil {
		return 0
	}
	c.Data = c.Data[1:]
	if prefix < mask {
		return uint64(prefix)
	}
	rest, size := binary.Uvarint(c.Data)
	switch {
	case size == 0:
		c.Fail(ErrShort)
	case size < 0 || rest >= 1<<62:
		c.Fail(ErrMalformed)
	default:
		c.Data = c.Data[size:]
		return uint64(mask) + rest
	}
	return 0
}

// Text reads a string whose length starts in the low bits of the next byte,
// under a bit that says whether it is Huffman coded.
func (c *Cursor) Text(bits int) string {
	coded := c.Peek()&(1<<bits) != 0
	size := c.Integer(bits)
	if size > uint64(len(c.Data)) {
		c.Fail(ErrShort)
		return ""
	}
	raw := c.Data[:size]
	c.Data = c.Data[size:]
	if !coded {
		return string(raw)
	}
	var scratch [256]byte
	text, ok := huffman().decode(scratch[:0], raw)
	if !ok {
		c.Fail(ErrMalformed)
	}
	return string(text)
}
