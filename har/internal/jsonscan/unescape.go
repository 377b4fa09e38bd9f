package jsonscan

import (
	"bytes"
	"encoding/hex"
	"unicode/utf16"
	"unicode/utf8"
)

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// Unescape decodes the inside of a JSON string in place. What is no valid
// escape stays as written, so that different texts stay different.
func Unescape(text []byte) []byte {
	read := bytes.IndexByte(text, '\\')
	if read < 0 {
		return text
	}
	written := read
	for read < len(text) {
		c := text[read]
		if c == '\\' && read+1 < len(text) {
			if plain := escapes[text[read+1]]; plain != 0 {
				c = plain
				read++
			} else if r, size := escapedRune(text[read:]); size > 0 {
				written += utf8.EncodeRune(text[written:], r)
				read += size
				continue
			}
		}
		text[written] = c
		written++
		read++
	}
	return text[:written]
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
