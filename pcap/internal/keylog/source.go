package keylog

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is far longer than any line with a secret that we use.
const maxLine = 1024

// A source takes the bytes of one key log, in pieces of any size.
type source struct {
	io.Writer
	lines *lineSplitter
}

func newSource(log *Log) source {
	lines := &lineSplitter{log: log}
	return source{transform.NewWriter(lines, unicode.BOMOverride(transform.Nop)), lines}
}

// peekLastLine reads a line that has no ending yet. Should more of it come,
// the whole line is read again and takes its place.
func (s source) peekLastLine() { s.lines.log.addLine(s.lines.partial) }

// A lineSplitter feeds a log with lines that end in LF, CRLF or CR.
type lineSplitter struct {
	log     *Log
	partial []byte
}

func (s *lineSplitter) Write(text []byte) (int, error) {
	for rest := text; ; {
		end := bytes.IndexAny(rest, "\r\n")
		if end < 0 {
			s.extend(rest)
			return len(text), nil
		}
		s.extend(rest[:end])
		s.log.addLine(s.partial)
		s.partial, rest = s.partial[:0], rest[end+1:]
	}
}

func (s *lineSplitter) extend(text []byte) {
	s.partial = append(s.partial, text[:min(len(text), maxLine-len(s.partial))]...)
}
