package qpack

import (
	"errors"

	"retrylint/pcap/internal/hpack"
)

// ErrBlocked says that a section needs table entries or settings that have
// not come yet. No field has been emitted, and it may be tried again.
var ErrBlocked = errors.New("qpack: the section is blocked")

// Decode emits the fields of a whole section.
func (d *Decoder) Decode(section []byte, emit func(name, value string)) error {
	c := hpack.Cursor{Data: section}
	base := d.readBase(&c)
	for len(c.Data) > 0 {
		if f := d.readField(&c, base); c.Err == nil {
			emit(f.Name, f.Value)
		}
	}
	return c.Err
}

func (d *Decoder) readBase(c *hpack.Cursor) uint64 {
	required := d.requiredInserts(c)
	if required > d.table.Inserted() {
		c.Fail(ErrBlocked)
	}
	if negative := c.Peek()&0x80 != 0; negative {
		return required - c.Integer(7) - 1
	}
	return required + c.Integer(7)
}

// requiredInserts undoes the modulus in which the count travels (RFC 9204, 4.5.1.1).
func (d *Decoder) requiredInserts(c *hpack.Cursor) uint64 {
	encoded, fullRange := c.Integer(8), 2*d.maxEntries
	switch {
	case encoded == 0:
		return 0
	case fullRange == 0 || d.frozen:
		c.Fail(ErrBlocked)
		return 0
	}
	highest := d.table.Inserted() + d.maxEntries
	required := highest/fullRange*fullRange + encoded - 1
	if required > highest && required > fullRange {
		required -= fullRange
	}
	if encoded > fullRange || required > highest || required == 0 {
		c.Fail(hpack.ErrMalformed)
	}
	return required
}

func (d *Decoder) readField(c *hpack.Cursor, base uint64) field {
	switch first := c.Peek(); {
	case first&0xc0 == 0xc0:
		return static(c, c.Integer(6))
	case first&0x80 != 0:
		return d.table.Before(c, base, c.Integer(6))
	case first&0x50 == 0x50:
		return field{Name: static(c, c.Integer(4)).Name, Value: c.Text(7)}
	case first&0x40 != 0:
		return field{Name: d.table.Before(c, base, c.Integer(4)).Name, Value: c.Text(7)}
	case first&0x20 != 0:
		return field{Name: c.Text(3), Value: c.Text(7)}
	case first&0x10 != 0:
		return d.table.At(c, base+c.Integer(4))
	}
	return field{Name: d.table.At(c, base+c.Integer(3)).Name, Value: c.Text(7)}
}
