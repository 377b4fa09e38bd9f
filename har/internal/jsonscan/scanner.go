// Package jsonscan walks a JSON stream once, in bounded memory, and costs
// little for the values that its caller skips.
//
// Most of a HAR file is bodies that no rule reads. A conforming decoder must
// buffer each of them and check every character; this one checks the structure
// and only looks for where a string ends. It also accepts what exporters and
// hand edits leave behind: NaN, trailing commas, raw control characters.
package jsonscan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
)

// A Source returns the next block of input, or an error, which is io.EOF at
// the end. A block need only stay valid until the next call.
type Source func() ([]byte, error)

// A Scanner reads JSON values. The first error sticks: after it every method
// returns a zero value and every loop ends.
type Scanner struct {
	source Source
	block  []byte
	pos    int
	ended  bool
	err    error

	// line is the line number at offset counted of the block.
	line, counted int
	depth         int

	// Input from offset mark onwards is being copied to copied.
	copying  bool
	mark     int
	copied   []byte
	overflow bool

	// These are reused for a value as written, its text, and a key.
	scratch, text, key []byte
}

// New returns a scanner at the start of the source.
func New(source Source) *Scanner { return &Scanner{source: source, line: 1} }

// Err returns the first error. Input that ends inside a value gives
// io.ErrUnexpectedEOF.
func (s *Scanner) Err() error { return s.err }

// Line returns the current line, from 1. After Peek, it is the line on which
// the next value starts.
func (s *Scanner) Line() int {
	s.line += bytes.Count(s.block[s.counted:s.pos], []byte{'\n'})
	s.counted = s.pos
	return s.line
}

// Peek returns the first byte of the next value, or 0 if there is none.
func (s *Scanner) Peek() (next byte) {
	// Written to stay within the compiler's budget for inlining.
	if s.pos < len(s.block) {
		if next = s.block[s.pos]; next > ' ' {
			return
		}
	}
	return s.skipSpace()
}

// More reports whether anything but white space is left.
func (s *Scanner) More() bool {
	s.Peek()
	return s.pos < len(s.block)
}

func (s *Scanner) skipSpace() byte {
	for {
		block := s.block
		for pos := s.pos; pos < len(block); {
			if c := block[pos]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
				s.pos = pos
				return c
			}
			pos = skipIndent(block, pos+1)
		}
		if !s.nextBlock() {
			return 0
		}
	}
}

// skipLineBreak passes a line feed and its indent, if there is one.
func skipLineBreak(block []byte, pos int) int {
	if pos < len(block) && block[pos] == '\n' {
		return skipIndent(block, pos+1)
	}
	return pos
}

// skipIndent passes spaces eight at a time: they are half of a pretty-printed file.
func skipIndent(block []byte, pos int) int {
	for ; pos+8 <= len(block); pos += 8 {
		if other := binary.LittleEndian.Uint64(block[pos:]) ^ eachByte*' '; other != 0 {
			return pos + bits.TrailingZeros64(other)/8
		}
	}
	return pos
}

// nextBlock leaves the current block and reports whether there is another.
func (s *Scanner) nextBlock() bool {
	s.pos = len(s.block)
	if s.copying {
		s.copyMarked()
	}
	s.dropBlock()
	for len(s.block) == 0 && !s.ended {
		block, err := s.source()
		if err != nil {
			s.ended = true
			if !errors.Is(err, io.EOF) {
				s.err = err
			}
			break
		}
		s.block = block
	}
	return !s.ended
}

func (s *Scanner) dropBlock() {
	s.Line()
	s.block, s.pos, s.counted, s.mark = nil, 0, 0, 0
}

// expected fails at the current byte. The message never quotes the input,
// which may hold secrets.
func (s *Scanner) expected(what string) {
	if s.More() {
		s.fail(fmt.Errorf("invalid JSON: expected %s", what))
	} else {
		s.fail(io.ErrUnexpectedEOF)
	}
}

func (s *Scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.ended = true
	s.dropBlock()
}
