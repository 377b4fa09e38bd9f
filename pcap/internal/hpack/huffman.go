package hpack

import (
	"encoding/binary"
	"strings"
	"sync"

	"golang.org/x/net/http2/hpack"
)

// lookupBits covers the codes of all but the rarest characters in fields.
const lookupBits = 11

// A symbol is a byte and the length in bits of its code.
type symbol struct{ value, length uint8 }

// A code is aligned to the top of its number.
type code struct {
	bits uint64
	symbol
}

type huffmanTable struct {
	// short is indexed by the next bits. Its length is 0 where the code is long.
	short [1 << lookupBits]symbol
	long  []code
}

// huffman is read out of x/net's encoder: a byte that is repeated eight times
// takes as many bytes as its code has bits.
var huffman = sync.OnceValue(func() *huffmanTable {
	t := new(huffmanTable)
	for value := range 256 {
		encoded := hpack.AppendHuffmanString(nil, strings.Repeat(string([]byte{byte(value)}), 8))
		length := len(encoded)
		c := code{uint64(binary.BigEndian.Uint32(encoded)) >> (32 - length) << (64 - length), symbol{uint8(value), uint8(length)}}
		if length > lookupBits {
			t.long = append(t.long, c)
			continue
		}
		for i := range uint64(1) << (lookupBits - length) {
			t.short[c.bits>>(64-lookupBits)+i] = c.symbol
		}
	}
	return t
})

// decode appends the text to dst, and reports whether it was well formed.
func (t *huffmanTable) decode(dst, data []byte) ([]byte, bool) {
	const longestCode = 30
	// bits has the next count bits at its top.
	var bits, count uint64
	for {
		if count < longestCode {
			if len(data) >= 4 {
				bits, count, data = bits|uint64(binary.BigEndian.Uint32(data))<<((32-count)&63), count+32, data[4:]
			}
			for ; count < longestCode && len(data) > 0; data = data[1:] {
				bits, count = bits|uint64(data[0])<<((56-count)&63), count+8
			}
		}
		next := t.short[bits>>(64-lookupBits)]
		if next.length == 0 {
			next = t.findLong(bits)
		}
		if next.length == 0 || uint64(next.length) > count {
			// What remains must be padding: less than a byte of ones.
			return dst, count < 8 && bits == ^(^uint64(0)>>count)
		}
		dst, bits, count = append(dst, next.value), bits<<(next.length&63), count-uint64(next.length)
	}
}

func (t *huffmanTable) findLong(bits uint64) symbol {
	for _, c := range t.long {
		if (bits^c.bits)>>(64-c.length) == 0 {
			return c.symbol
		}
	}
	return symbol{}
}
