package report

import (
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
		if c := src[read]; c <= '~' && c != '#' {
			out = append(out, c)
			read++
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
