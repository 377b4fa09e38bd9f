package timeline

import (
	"bytes"
	"iter"
	"strings"
)

// A Header is an immutable list of HTTP fields with lower-case names and no
// pseudo-headers. It is one string of "\nname:value" lines, so a message's
// fields cost one allocation and the collector has nothing in them to follow.
type Header struct{ lines string }

// NewHeader builds a header from alternating names and values.
func NewHeader(namesAndValues ...string) Header {
	var b HeaderBuilder
	for i := 0; i+1 < len(namesAndValues); i += 2 {
		b.AddString(namesAndValues[i], namesAndValues[i+1])
	}
	return b.Build()
}

// Lookup returns the first value of the field with this lower-case name.
func (h Header) Lookup(name string) (value string, found bool) {
	for rest := h.lines; len(rest) > len(name)+1; {
		line := rest[1:]
		end := lineEnd(line)
		if len(name) < end && line[len(name)] == ':' && line[:len(name)] == name {
			return line[len(name)+1 : end], true
		}
		rest = line[end:]
	}
	return "", false
}

// Get is Lookup for callers to whom an empty field is as good as none.
func (h Header) Get(name string) string {
	value, _ := h.Lookup(name)
	return value
}

// Has reports whether the field is present.
func (h Header) Has(name string) bool {
	_, found := h.Lookup(name)
	return found
}

// All yields each name and value in order. One pass is cheaper than several
// calls of Get.
func (h Header) All() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for rest := h.lines; rest != ""; {
			line := rest[1:]
			end := lineEnd(line)
			colon := strings.IndexByte(line, ':')
			if !yield(line[:colon], line[colon+1:end]) {
				return
			}
			rest = line[end:]
		}
	}
}

func lineEnd(s string) int {
	if end := strings.IndexByte(s, '\n'); end >= 0 {
		return end
	}
	return len(s)
}

// A HeaderBuilder makes Headers, reusing its memory from one to the next.
type HeaderBuilder struct{ lines []byte }

// Add appends a field, with its name in lower case and its value trimmed.
// Pseudo-headers and names that are not tokens are left out.
func (b *HeaderBuilder) Add(name, value []byte) { b.lines = appendField(b.lines, name, value) }

// AddString is Add for strings.
func (b *HeaderBuilder) AddString(name, value string) { b.lines = appendField(b.lines, name, value) }

// Build returns the fields added so far and empties the builder.
func (b *HeaderBuilder) Build() Header {
	header := Header{string(b.lines)}
	b.Reset()
	return header
}

// Reset drops the fields added so far.
func (b *HeaderBuilder) Reset() { b.lines = b.lines[:0] }

// lowerName maps each byte that may stand in a field name to lower case, and
// the rest to 0.
var lowerName = func() (table [256]byte) {
	for c := byte('!'); c <= '~'; c++ {
		table[c] = c
		if 'A' <= c && c <= 'Z' {
			table[c] += 'a' - 'A'
		}
	}
	table[':'] = 0
	return table
}()

func appendField[T string | []byte](lines []byte, name, value T) []byte {
	if len(name) == 0 {
		return lines
	}
	start := len(lines)
	lines = append(append(lines, '\n'), name...)
	added := lines[start+1:]
	for i, c := range added {
		if added[i] = lowerName[c]; added[i] == 0 {
			return lines[:start]
		}
	}
	for len(value) > 0 && value[0] <= ' ' {
		value = value[1:]
	}
	for len(value) > 0 && value[len(value)-1] <= ' ' {
		value = value[:len(value)-1]
	}
	lines = append(append(lines, ':'), value...)
	// Some HAR exporters join repeated fields with line feeds.
	for rest := lines[len(lines)-len(value):]; ; {
		i := bytes.IndexByte(rest, '\n')
		if i < 0 {
			return lines
		}
		rest[i] = ','
	}
}
