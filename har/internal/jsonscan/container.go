package jsonscan

import (
	"fmt"
	"iter"
)

// MaxDepth is how deep objects and arrays may nest.
const MaxDepth = 10_000

// Members yields the keys of an object. The loop's body must consume the value
// and must not break; a key is valid until then. Any other value is skipped.
func (s *Scanner) Members() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for key, more := s.nextKey('{'); more && yield(key); {
			key, more = s.nextKey(',')
		}
	}
}

// nextKey passes an opening brace or a comma, and the key and colon after it. It
// takes them in one go if they are written plainly and within the block.
func (s *Scanner) nextKey(after byte) (key []byte, more bool) {
	if block, pos := s.block, s.pos; pos < len(block) && block[pos] == after && s.depth < MaxDepth {
		if rest := block[skipLineBreak(block, pos+1):]; len(rest) > 0 && rest[0] == '"' {
			if end := 1 + plainLength(rest[1:]); end+2 < len(rest) && string(rest[end:end+2]) == `":` {
				if s.pos = len(block) - len(rest) + end + 2; rest[end+2] == ' ' {
					s.pos++
				}
				if after == '{' {
					s.depth++
				}
				return rest[1:end], true
			}
		}
	}
	s.pos = skipLineBreak(s.block, s.pos)
	if after == '{' && !s.open('{', '}') || after == ',' && !s.next('}') {
		return nil, false
	}
	return s.readKey(), true
}

// Elements yields the indexes of an array, on the same terms as Members.
func (s *Scanner) Elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, more := 0, s.open('[', ']'); more && yield(i); i++ {
			more = s.next(']')
		}
	}
}

// Skip consumes a value.
func (s *Scanner) Skip() {
	switch s.Peek() {
	case '"':
		s.pos++
		s.skipString()
	case '{':
		for more := s.open('{', '}'); more && s.openKey(); more = s.next('}') {
			s.skipString()
			s.colon()
			s.Skip()
		}
	case '[':
		for range s.Elements() {
			s.Skip()
		}
	default:
		s.skipLiteral()
	}
}

// open enters a container and reports whether it holds anything.
func (s *Scanner) open(opening, closing byte) bool {
	if s.Peek() != opening {
		s.Skip()
		return false
	}
	if s.depth++; s.depth > MaxDepth {
		s.fail(fmt.Errorf("the JSON nests deeper than the limit of %d levels", MaxDepth))
		return false
	}
	s.pos++
	return !s.close(closing)
}

// next moves on from an item and reports whether another follows.
func (s *Scanner) next(closing byte) bool {
	if s.Peek() == ',' {
		s.pos = skipLineBreak(s.block, s.pos+1)
		return !s.close(closing)
	}
	if !s.close(closing) {
		s.expected("a comma or " + string(closing))
	}
	return false
}

func (s *Scanner) close(closing byte) bool {
	if s.Peek() != closing {
		return false
	}
	s.pos++
	s.depth--
	return true
}

func (s *Scanner) openKey() bool {
	if s.Peek() != '"' {
		s.expected("a key in double quotes")
		return false
	}
	s.pos++
	return true
}

func (s *Scanner) readKey() []byte {
	if !s.openKey() {
		return nil
	}
	key := s.readString()
	if s.pos == len(s.block) || s.block[s.pos] != ':' {
		// The search for the colon may leave the block that holds the key.
		s.key = append(s.key[:0], key...)
		key = s.key
	}
	s.colon()
	return key
}

func (s *Scanner) colon() {
	if rest := s.block[s.pos:]; len(rest) > 1 && string(rest[:2]) == ": " {
		s.pos += 2
		return
	}
	if s.Peek() != ':' {
		s.expected("a colon")
		return
	}
	s.pos++
}
