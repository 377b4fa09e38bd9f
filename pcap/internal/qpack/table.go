// Package qpack decodes the field sections of HTTP/3 (RFC 9204), including
// those that use the dynamic table, which quic-go's decoder refuses.
package qpack

import (
	"errors"
	"sync"

	"github.com/quic-go/qpack"
)

const (
	// maxCapacity is far above the 64 KB that browsers allow.
	maxCapacity   = 1 << 20
	entryOverhead = 32
	staticEntries = 99
)

type field = qpack.HeaderField

// staticTable is read out of quic-go's decoder, which does not export it.
var staticTable = sync.OnceValue(func() []field {
	table := make([]field, staticEntries)
	const indexedStatic, maxPrefix = 0xc0, 63
	for i := range byte(staticEntries) {
		section := []byte{0, 0, indexedStatic | min(i, maxPrefix), i - maxPrefix}
		table[i], _ = qpack.NewDecoder().Decode(section)()
	}
	return table
})

// A Decoder reads what one side encodes. The zero value is ready for use.
type Decoder struct {
	// maxEntries follows from the other side's SETTINGS, and is 0 until then.
	maxEntries uint64

	entries        []field
	evicted        uint64
	size, capacity uint64
	// partial is the start of an instruction.
	partial []byte
	frozen  bool
}

// SetMaxCapacity takes the table capacity that the receiving side allows.
func (d *Decoder) SetMaxCapacity(capacity uint64) { d.maxEntries = capacity / entryOverhead }

// Freeze says that updates were lost. Indexes wrap around, so they could now
// name stale entries: every section that uses the table stays blocked.
func (d *Decoder) Freeze() { d.frozen = true }

// Update takes the next bytes of the encoder stream. An error freezes the
// table, and Update must not be called again.
func (d *Decoder) Update(data []byte) error {
	d.partial = append(d.partial, data...)
	for len(d.partial) > 0 {
		c := cursor{data: d.partial}
		d.instruction(&c)
		if errors.Is(c.err, errShort) && len(d.partial) <= maxCapacity {
			return nil
		}
		if c.err != nil {
			d.Freeze()
			return c.err
		}
		d.partial = c.data
	}
	d.partial = nil
	return nil
}

func (d *Decoder) instruction(c *cursor) {
	var entry field
	switch first := c.peek(); {
	case first&0xc0 == 0xc0:
		entry = field{Name: static(c, c.integer(6)).Name, Value: c.text(7)}
	case first&0x80 != 0:
		entry = field{Name: d.before(c, d.inserted(), c.integer(6)).Name, Value: c.text(7)}
	case first&0x40 != 0:
		entry = field{Name: c.text(5), Value: c.text(7)}
	case first&0x20 != 0:
		d.resize(c, c.integer(5))
		return
	default:
		entry = d.before(c, d.inserted(), c.integer(5))
	}
	if entrySize(entry) > d.capacity {
		c.fail(errMalformed)
	}
	if c.err == nil {
		d.entries, d.size = append(d.entries, entry), d.size+entrySize(entry)
		d.evict()
	}
}

func (d *Decoder) resize(c *cursor, capacity uint64) {
	if capacity > maxCapacity {
		c.fail(errMalformed)
	}
	if c.err == nil {
		d.capacity = capacity
		d.evict()
	}
}

func (d *Decoder) evict() {
	for d.size > d.capacity {
		d.size -= entrySize(d.entries[0])
		d.entries = d.entries[1:]
		d.evicted++
	}
}

func entrySize(f field) uint64 { return uint64(len(f.Name) + len(f.Value) + entryOverhead) }

func (d *Decoder) inserted() uint64 { return d.evicted + uint64(len(d.entries)) }

func static(c *cursor, index uint64) field {
	if index >= staticEntries {
		c.fail(errMalformed)
		return field{}
	}
	return staticTable()[index]
}

// before returns the entry that is index places before the base.
func (d *Decoder) before(c *cursor, base, index uint64) field {
	// An index past the base wraps around to one that is out of range.
	return d.dynamic(c, base-1-index)
}

func (d *Decoder) dynamic(c *cursor, absolute uint64) field {
	if absolute < d.evicted || absolute >= d.inserted() {
		c.fail(errMalformed)
		return field{}
	}
	return d.entries[absolute-d.evicted]
}
