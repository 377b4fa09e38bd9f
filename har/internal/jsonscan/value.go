package jsonscan

import (
	"bytes"
	"math"
	"strconv"
)

// MaxValue is the most bytes that are kept of one value.
const MaxValue = 32 << 20

// Text consumes a value and returns a string's content or the spelling of a
// number or boolean. Anything else gives nil. The result is valid until the
// scanner's next use, and ends at MaxValue.
func (s *Scanner) Text() []byte {
	switch s.Peek() {
	case '"':
		s.pos++
		return s.readString()
	case '{', '[':
		s.Skip()
		return nil
	}
	literal := s.block[s.pos:]
	if end := literalLength(literal); 0 < end && end < len(literal) {
		literal, s.pos = literal[:end], s.pos+end
	} else {
		s.scratch, _ = s.AppendRaw(s.scratch[:0])
		literal = s.scratch
	}
	if string(literal) == "null" {
		return nil
	}
	return literal
}

// Number consumes a value and reads it as a number, quoted or not.
func (s *Scanner) Number() (value float64, ok bool) {
	text := s.Text()
	if len(text) == 0 {
		return 0, false
	}
	if value, ok = plainDecimal(text); ok {
		return value, true
	}
	value, err := strconv.ParseFloat(string(text), 64)
	return value, err == nil
}

// plainDecimal reads the numbers that one division gives exactly, as nearly all
// of a HAR's are, in half the time of strconv.
func plainDecimal(text []byte) (value float64, ok bool) {
	const maxLength, maxExact = 19, 1 << 53
	if text[0] == '-' {
		return -1, string(text) == "-1"
	}
	digits, decimals := uint64(0), 0
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			digits = 10*digits + uint64(c-'0')
		case c != '.' || decimals > 0 || i == len(text)-1:
			return 0, false
		default:
			decimals = len(text) - 1 - i
		}
	}
	return float64(digits) / math.Pow10(decimals), len(text) <= maxLength && digits < maxExact
}

// AppendRaw consumes a value and appends it as written, up to MaxValue bytes
// in all. It reports whether the whole value fitted.
func (s *Scanner) AppendRaw(dst []byte) (raw []byte, whole bool) {
	s.Peek()
	s.startCopy(dst)
	s.Skip()
	return s.endCopy()
}

// readString consumes the rest of a string whose opening quote has been read.
func (s *Scanner) readString() []byte {
	rest := s.block[s.pos:]
	if end := plainLength(rest); end < len(rest) && rest[end] == '"' {
		s.pos += end + 1
		return rest[:end]
	}
	s.startCopy(s.scratch[:0])
	s.skipString()
	s.scratch, _ = s.endCopy()
	s.text = AppendUnescaped(s.text[:0], bytes.TrimSuffix(s.scratch, []byte{'"'}), MaxValue)
	return s.text
}

func (s *Scanner) skipLiteral() {
	if !isLiteral(s.Peek()) {
		s.expected("a value")
		return
	}
	for {
		if s.pos += literalLength(s.block[s.pos:]); s.pos < len(s.block) || !s.nextBlock() {
			return
		}
	}
}

func literalLength(text []byte) (length int) {
	for length < len(text) && isLiteral(text[length]) {
		length++
	}
	return length
}

func isLiteral(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '.' || c == '-' || c == '+'
}

func (s *Scanner) startCopy(dst []byte) {
	s.copying, s.mark, s.copied, s.overflow = true, s.pos, dst, false
}

func (s *Scanner) copyMarked() {
	piece := s.block[s.mark:s.pos]
	if room := max(MaxValue-len(s.copied), 0); len(piece) > room {
		piece, s.overflow = piece[:room], true
	}
	s.copied = append(s.copied, piece...)
}

func (s *Scanner) endCopy() (copied []byte, whole bool) {
	s.copyMarked()
	s.copying = false
	return s.copied, !s.overflow
}
