// Package hpack decodes the field blocks of HTTP/2 (RFC 7541), and holds the
// parts of that format on which QPACK builds. The decoder in x/net does not
// serve here: it refuses two changes of the table's size in one block, keeps
// those parts to itself, and indexes its table for searches that only an
// encoder makes.
package hpack

import (
	"errors"
	"sync"

	"golang.org/x/net/http2/hpack"
)

// The errors of a Cursor.
var (
	ErrShort     = errors.New("the compressed fields end too soon")
	ErrMalformed = errors.New("the compressed fields are malformed")
)

const (
	initialCapacity = 4096
	staticEntries   = 61
)

// staticTable is read out of x/net's decoder, which does not export it.
var staticTable = sync.OnceValue(func() (table []Field) {
	decoder := hpack.NewDecoder(0, func(f hpack.HeaderField) { table = append(table, Field{f.Name, f.Value}) })
	for i := range byte(staticEntries) {
		_, _ = decoder.Write([]byte{0x80 | (i + 1)})
	}
	return table
})

// A Decoder reads what one side encodes.
type Decoder struct {
	static  []Field
	dynamic Table
}

// NewDecoder returns the decoder for the start of a connection.
func NewDecoder() *Decoder {
	return &Decoder{static: staticTable(), dynamic: Table{capacity: initialCapacity}}
}

// Decode emits the fields of a whole block. After an error, the table is in
// doubt and the decoder of no more use.
func (d *Decoder) Decode(block []byte, emit func(name, value string)) error {
	c := Cursor{Data: block}
	for len(c.Data) > 0 && c.Peek()&0xe0 == 0x20 {
		d.dynamic.Resize(&c, c.Integer(5))
	}
	for len(c.Data) > 0 {
		if f := d.readField(&c); c.Err == nil {
			emit(f.Name, f.Value)
		}
	}
	return c.Err
}

func (d *Decoder) readField(c *Cursor) Field {
	switch first := c.Peek(); {
	case first&0x80 != 0:
		return d.entry(c, c.Integer(7))
	case first&0x40 != 0:
		f := d.readLiteral(c, 6)
		d.dynamic.Insert(f)
		return f
	case first&0x20 != 0:
		c.Fail(ErrMalformed) // a change of size, after a field
	}
	return d.readLiteral(c, 4)
}

func (d *Decoder) readLiteral(c *Cursor, indexBits int) Field {
	if index := c.Integer(indexBits); index != 0 {
		return Field{d.entry(c, index).Name, c.Text(7)}
	}
	return Field{c.Text(7), c.Text(7)}
}

func (d *Decoder) entry(c *Cursor, index uint64) Field {
	switch {
	case index > staticEntries:
		return d.dynamic.Before(c, d.dynamic.Inserted(), index-staticEntries-1)
	case index > 0:
		return d.static[index-1]
	}
	c.Fail(ErrMalformed)
	return Field{}
}

// Buffered is that of the dynamic table.
func (d *Decoder) Buffered() int { return d.dynamic.Buffered() }
