// Package qpack decodes the field sections of HTTP/3 (RFC 9204), including
// those that use the dynamic table, which quic-go's decoder refuses.
package qpack

import (
	"errors"
	"sync"

	"github.com/quic-go/qpack"

	"retrylint/pcap/internal/hpack"
)

const staticEntries = 99

type field = hpack.Field

// staticTable is read out of quic-go's decoder, which does not export it.
var staticTable = sync.OnceValue(func() []field {
	table := make([]field, staticEntries)
	const indexedStatic, maxPrefix = 0xc0, 63
	for i := range byte(staticEntries) {
		section := []byte{0, 0, indexedStatic | min(i, maxPrefix), i - maxPrefix}
		entry, _ := qpack.NewDecoder().Decode(section)()
		table[i] = field(entry)
	}
	return table
})

// A Decoder reads what one side encodes. The zero value is ready for use.
type Decoder struct {
	// maxEntries follows from the other side's SETTINGS, and is 0 until then.
	maxEntries uint64

	table hpack.Table
	// partial is the start of an instruction.
	partial []byte
	frozen  bool
}

// SetMaxCapacity takes the table capacity that the receiving side allows.
func (d *Decoder) SetMaxCapacity(capacity uint64) { d.maxEntries = capacity / hpack.FieldOverhead }

// Freeze says that updates were lost. Indexes wrap around, so they could now
// name stale entries: every section that uses the table stays blocked.
func (d *Decoder) Freeze() { d.frozen = true }

// Update takes the next bytes of the encoder stream. An error freezes the
// table, and Update must not be called again.
func (d *Decoder) Update(data []byte) error {
	d.partial = append(d.partial, data...)
	for len(d.partial) > 0 {
		c := hpack.Cursor{Data: d.partial}
		d.instruction(&c)
		if errors.Is(c.Err, hpack.ErrShort) && len(d.partial) <= hpack.MaxCapacity {
			return nil
		}
		if c.Err != nil {
			d.Freeze()
			return c.Err
		}
		d.partial = c.Data
	}
	d.partial = nil
	return nil
}

func (d *Decoder) instruction(c *hpack.Cursor) {
	var entry field
	switch first := c.Peek(); {
	case first&0xc0 == 0xc0:
		entry = field{Name: static(c, c.Integer(6)).Name, Value: c.Text(7)}
	case first&0x80 != 0:
		entry = field{Name: d.table.Before(c, d.table.Inserted(), c.Integer(6)).Name, Value: c.Text(7)}
	case first&0x40 != 0:
		entry = field{Name: c.Text(5), Value: c.Text(7)}
	case first&0x20 != 0:
		d.table.Resize(c, c.Integer(5))
		return
	default:
		entry = d.table.Before(c, d.table.Inserted(), c.Integer(5))
	}
	if !d.table.Fits(entry) {
		c.Fail(hpack.ErrMalformed)
	}
	if c.Err == nil {
		d.table.Insert(entry)
	}
}

func static(c *hpack.Cursor, index uint64) field {
	if index >= staticEntries {
		c.Fail(hpack.ErrMalformed)
		return field{}
	}
	return staticTable()[index]
}

// Buffered is that of the dynamic table, and any unfinished instruction.
func (d *Decoder) Buffered() int { return d.table.Buffered() + len(d.partial) }
