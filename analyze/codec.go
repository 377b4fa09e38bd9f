package analyze

import (
	"encoding/binary"
	"slices"

	"retrylint/timeline"
)

// A codec writes the fields of a finding that are not traits of its kind, or
// reads what it wrote. Unlike gob's, its records can be read in any order.
type codec struct {
	reading bool
	in      string
	out     []byte
}

func (c *codec) finding(f *Finding) {
	c.texts(&f.Message, &f.Cause, &f.Fix, &f.URL)
	c.numbers(&f.Caller, &f.Attempts)
	c.flags(&f.Poll)
	c.origin(&f.Origin)
	c.list(&f.Evidence, (*codec).step)
	c.optional(&f.Code, (*codec).code)
}

func (c *codec) step(s *Step) {
	c.texts(&s.Request, &s.Answer)
	c.numbers(&s.Number, &s.Status)
	c.numbers(&s.Sent, &s.Received)
	c.numbers(&s.Hint, &s.Wait, &s.Early)
	c.flags(&s.Throttled, &s.Failed, &s.AtFault)
	c.origin(&s.Origin)
}

func (c *codec) origin(o *timeline.Origin) {
	c.texts(&o.File)
	c.numbers(&o.Line, &o.Packet, &o.ResponsePacket)
}

func (c *codec) code(code *timeline.CodeLocation) {
	c.texts(&code.File)
	c.numbers(&code.Line, &code.Column)
	c.optional(&code.Context, func(c *codec, context *timeline.CodeContext) {
		c.texts(&context.Test, &context.Retrier)
		c.list(&context.Callers, (*codec).code)
	})
}

func (c *codec) numbers[T ~int | ~int64](values ...*T) {
	for _, value := range values {
		if c.reading {
			read, size := binary.Uvarint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen64)]))
			*value, c.in = T(read), c.in[size:]
		} else {
			c.out = binary.AppendUvarint(c.out, uint64(*value))
		}
	}
}

func (c *codec) texts(values ...*string) {
	for _, value := range values {
		size := len(*value)
		if c.numbers(&size); c.reading {
			*value, c.in = c.in[:size], c.in[size:]
		} else {
			c.out = append(c.out, *value...)
		}
	}
}

func (c *codec) flags(values ...*bool) {
	bits := 0
	for i, value := range values {
		if *value {
			bits |= 1 << i
		}
	}
	c.numbers(&bits)
	for i, value := range values {
		*value = bits&(1<<i) != 0
	}
}

func (c *codec) list[T any](values *[]T, each func(*codec, *T)) {
	size := len(*values)
	if c.numbers(&size); c.reading {
		*values = slices.Grow((*values)[:0], size)[:size]
	}
	for i := range *values {
		each(c, &(*values)[i])
	}
}

// optional reads only into a nil pointer.
func (c *codec) optional[T any](value **T, each func(*codec, *T)) {
	present := *value != nil
	if c.flags(&present); !present {
		return
	}
	if c.reading {
		*value = new(T)
	}
	each(c, *value)
}
