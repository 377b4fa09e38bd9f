package jsonscan

import (
	"encoding/hex"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// MaxEscape is the most bytes of JSON that one byte of text can take.
const MaxEscape = len(`\u0000`)

// AppendUnescaped appends the text that the inside of a JSON string stands for,
// and stops once it has appended enough bytes. What is no valid escape stays as
// written, so that different texts stay different.
func AppendUnescaped(dst, text []byte, enough int) []byte {
	dst = slices.Grow(dst, len(text)) // Decoding never lengthens a text.
	out := dst[len(dst):cap(dst)]
	written := 0
	for read := 0; read < len(text) && written < enough; read++ {
		c := text[read]
		if c == '\\' && read+1 < len(text) {
			if escaped := escapes[text[read+1]]; escaped != 0 {
				c = escaped
				read++
			} else if r, size := escapedRune(text[read:]); size > 0 {
				read, written = read+size-1, written+utf8.EncodeRune(out[written:], r)
				continue
			}
		}
		out[written] = c
		written++
	}
	return dst[:len(dst)+written]
}

// escapedRune reads \uXXXX, or a surrogate pair of them. Size is 0 for neither.
func escapedRune(text []byte) (r rune, size int) {
	r, ok := codeUnit(text)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	low, _ := codeUnit(text[6:])
	if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
		return 0, 0
	}
	return r, 12
}

func codeUnit(text []byte) (rune, bool) {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	var unit [2]byte
	_, err := hex.Decode(unit[:], text[2:6])
	return rune(unit[0])<<8 | rune(unit[1]), err == nil
}
