package qpack

import "errors"

// ErrBlocked says that a section needs table entries or settings that have
// not come yet. No field has been emitted, and it may be tried again.
var ErrBlocked = errors.New("qpack: the section is blocked")

// Decode emits the fields of a whole section.
func (d *Decoder) Decode(section []byte, emit func(name, value string)) error {
	c := cursor{data: section}
	base := d.readBase(&c)
	for len(c.data) > 0 {
		if f := d.readField(&c, base); c.err == nil {
			emit(f.Name, f.Value)
		}
	}
	return c.err
}

func (d *Decoder) readBase(c *cursor) uint64 {
	required := d.requiredInserts(c)
	if required > d.inserted() {
		c.fail(ErrBlocked)
	}
	if negative := c.peek()&0x80 != 0; negative {
		return required - c.integer(7) - 1
	}
	return required + c.integer(7)
}

// requiredInserts undoes the modulus in which the count travels (RFC 9204, 4.5.1.1).
func (d *Decoder) requiredInserts(c *cursor) uint64 {
	encoded, fullRange := c.integer(8), 2*d.maxEntries
	switch {
	case encoded == 0:
		return 0
	case fullRange == 0 || d.frozen:
		c.fail(ErrBlocked)
		return 0
	}
	highest := d.inserted() + d.maxEntries
	required := highest/fullRange*fullRange + encoded - 1
	if required > highest && required > fullRange {
		required -= fullRange
	}
	if encoded > fullRange || required > highest || required == 0 {
		c.fail(errMalformed)
	}
	return required
}

func (d *Decoder) readField(c *cursor, base uint64) field {
	switch first := c.peek(); {
	case first&0xc0 == 0xc0:
		return static(c, c.integer(6))
	case first&0x80 != 0:
		return d.before(c, base, c.integer(6))
	case first&0x50 == 0x50:
		return field{Name: static(c, c.integer(4)).Name, Value: c.text(7)}
	case first&0x40 != 0:
		return field{Name: d.before(c, base, c.integer(4)).Name, Value: c.text(7)}
	case first&0x20 != 0:
		return field{Name: c.text(3), Value: c.text(7)}
	case first&0x10 != 0:
		return d.dynamic(c, base+c.integer(4))
	}
	return field{Name: d.dynamic(c, base+c.integer(3)).Name, Value: c.text(7)}
}
