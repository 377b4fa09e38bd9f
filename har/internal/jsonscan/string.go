package jsonscan

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
)

// Multiples of eachByte repeat a byte across a word, to test eight at once.
const (
	eachByte = 0x0101010101010101
	lowBits  = eachByte * 0x7f
	highBits = eachByte * 0x80
)

// differs sets the high bit of each byte of the word that is not c. The other
// bits of the result mean nothing.
func differs(word, c uint64) uint64 {
	word ^= eachByte * c
	return (word&lowBits + lowBits) | word
}

// plainLength returns the offset of the first quote or backslash, or len(text).
func plainLength(text []byte) int {
	i := 0
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[i:])
		// Only a zero byte gains its high bit by losing one. A borrow spoils later bytes alone.
		if found := (((word ^ eachByte*'"') - eachByte) | ((word ^ eachByte*'\\') - eachByte)) &^ word & highBits; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

// skipString consumes the rest of a string whose opening quote has been read.
func (s *Scanner) skipString() {
	for {
		rest := s.block[s.pos:]
		if end := closingQuote(rest); end >= 0 {
			s.pos += end + 1
			return
		}
		escaping := endsInEscape(rest)
		if !s.nextBlock() {
			s.fail(io.ErrUnexpectedEOF)
			return
		}
		if escaping {
			s.pos++
		}
	}
}

// closingQuote returns the offset of the first quote that is not escaped, or -1.
func closingQuote(text []byte) int {
	for from := 0; ; {
		i := bytes.IndexByte(text[from:], '"')
		if i < 0 {
			return -1
		}
		if i += from; !endsInEscape(text[:i]) {
			return i
		}
		from = skipEscapedQuotes(text, i+1)
	}
}

// endsInEscape reports whether the text ends in an odd number of backslashes.
func endsInEscape(text []byte) bool {
	i := len(text)
	for i > 0 && text[i-1] == '\\' {
		i--
	}
	return (len(text)-i)%2 == 1
}

// skipEscapedQuotes advances from an offset of 2 or more for as long as every
// quote follows exactly one backslash. JSON inside a string has such a quote
// every few bytes, too often to stop at each.
func skipEscapedQuotes(text []byte, from int) int {
	rest := text[from-2:]
	for len(rest) > 10 {
		twoBefore := binary.LittleEndian.Uint64(rest)
		before := binary.LittleEndian.Uint64(rest[1:])
		word := binary.LittleEndian.Uint64(rest[2:])
		harmless := differs(word, '"') | differs(twoBefore, '\\')&^differs(before, '\\')
		if harmless&highBits != highBits {
			break
		}
		rest = rest[8:]
	}
	return len(text) - len(rest) + 2
}
