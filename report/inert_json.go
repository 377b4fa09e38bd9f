package report

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// InertJSON passes JSON on with the same values, but with \u escapes for the
// characters that JSON allows and a terminal or a CI log would act on.
func InertJSON(w io.Writer) io.Writer { return transform.NewWriter(w, jsonEscaper{}) }

type jsonEscaper struct{ transform.NopResetter }

func (jsonEscaper) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	const longest = len(`\ud83d\ude00`)
	out := dst[:0]
	for read < len(src) {
		if len(dst)-len(out) < longest {
			return len(out), read, transform.ErrShortDst
		}
		if plain := plainPrefix(src[read:min(len(src), read+len(dst)-len(out))]); plain > 0 {
			out = append(out, src[read:read+plain]...)
			read += plain
			continue
		}
		if !atEOF && !utf8.FullRune(src[read:]) {
			return len(out), read, transform.ErrShortSrc
		}
		r, size := utf8.DecodeRune(src[read:])
		read += size
		if r != '#' && strconv.IsPrint(r) {
			out = utf8.AppendRune(out, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return len(out), read, nil
}

// plainPrefix returns how many bytes are ASCII other than "#" and DEL.
func plainPrefix(text []byte) (n int) {
	// Adding 1 sets the top bit of DEL. Eight bytes are tested at once.
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	text, _, _ = bytes.Cut(text, []byte("#"))
	for ; n+8 <= len(text); n += 8 {
		if word := binary.LittleEndian.Uint64(text[n:]); (word|(word+ones))&tops != 0 {
			break
		}
	}
	for n < len(text) && text[n] <= '~' {
		n++
	}
	return n
}
