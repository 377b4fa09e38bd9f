package timeline

import (
	"iter"
	"math"
	"slices"
)

// A Header is an immutable list of HTTP fields with lower-case names and no
// pseudo-headers. It is one string, so a message's fields cost one allocation
// and the collector has nothing in them to follow.
type Header struct {
	fields string
	// names has the bit of each name, so that most searches for an absent one end at once.
	names uint64
}

func bitOf[T string | []byte](name T) uint64 {
	return 1 << ((uint(len(name))*5 + uint(name[0]) + uint(name[len(name)-1])*3) % 64)
}

// Each field is its name's length in one byte, its value's in three, and the two.
const (
	lengthsSize = 4
	maxName     = math.MaxUint8
	maxValue    = 1<<24 - 1
)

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
	if name == "" || h.names&bitOf(name) == 0 {
		return "", false
	}
	for fieldName, value := range h.All() {
		if fieldName == name {
			return value, true
		}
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

// Size returns the memory that the fields take.
func (h Header) Size() int { return len(h.fields) }

// All yields each name and value in order. One pass is cheaper than several
// calls of Get.
func (h Header) All() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for rest := h.fields; len(rest) >= lengthsSize; {
			nameEnd := lengthsSize + int(rest[0])
			end := nameEnd + (int(rest[1]) | int(rest[2])<<8 | int(rest[3])<<16)
			if !yield(rest[lengthsSize:nameEnd], rest[nameEnd:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// A HeaderBuilder makes Headers, reusing its memory from one to the next.
type HeaderBuilder struct {
	fields []byte
	names  uint64
}

// Add appends a field with its value trimmed, and returns its name in lower
// case, valid until the builder's next use. Pseudo-headers and names that are
// not tokens are left out, and give nil.
func (b *HeaderBuilder) Add(name, value []byte) (lowerName []byte) { return b.add(name, value) }

// AddString is Add for strings.
func (b *HeaderBuilder) AddString(name, value string) { b.add(name, value) }

// Build returns the fields added so far and empties the builder.
func (b *HeaderBuilder) Build() Header {
	header := Header{string(b.fields), b.names}
	b.Reset()
	return header
}

// Reset drops the fields added so far.
func (b *HeaderBuilder) Reset() { b.fields, b.names = b.fields[:0], 0 }

// lowered maps each byte that may stand in a field name to lower case, and
// the rest to 0.
var lowered = func() (table [256]byte) {
	for c := byte('!'); c <= '~'; c++ {
		table[c] = c
		if 'A' <= c && c <= 'Z' {
			table[c] += 'a' - 'A'
		}
	}
	table[':'] = 0
	return table
}()

func (b *HeaderBuilder) add[T string | []byte](name, value T) (lowerName []byte) {
	if len(name) == 0 || len(name) > maxName {
		return nil
	}
	for len(value) > 0 && value[0] <= ' ' {
		value = value[1:]
	}
	for len(value) > 0 && value[len(value)-1] <= ' ' {
		value = value[:len(value)-1]
	}
	value = value[:min(len(value), maxValue)]
	start, size := len(b.fields), lengthsSize+len(name)+len(value)
	if start+size > cap(b.fields) {
		b.fields = slices.Grow(b.fields, size)
	}
	field := b.fields[start : start+size]
	field[0], field[1], field[2], field[3] = byte(len(name)), byte(len(value)), byte(len(value)>>8), byte(len(value)>>16)
	lowerName = field[lengthsSize:][:len(name)]
	if !lower(lowerName, name) {
		return nil
	}
	copy(field[lengthsSize+len(name):], value)
	b.fields, b.names = b.fields[:start+size], b.names|bitOf(lowerName)
	return lowerName
}

// lower copies a name in lower case, and reports whether it is a token. Inlined,
// its loop would run out of registers.
//
//go:noinline
func lower[T string | []byte](dst []byte, name T) bool {
	dst = dst[:len(name)]
	for i := range dst {
		c := lowered[name[i]]
		if dst[i] = c; c == 0 {
			return false
		}
	}
	return true
}
