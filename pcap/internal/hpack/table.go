package hpack

const (
	// MaxCapacity stands in for the peer's settings, which may have been missed.
	// Browsers allow 64 KB.
	MaxCapacity = 1 << 20
	// FieldOverhead is what a field counts for beside its text.
	FieldOverhead = 32
)

// A Field is a name and its value.
type Field struct{ Name, Value string }

func (f Field) size() uint64 { return uint64(len(f.Name) + len(f.Value) + FieldOverhead) }

// A Table is a dynamic table. Its entries are numbered from 0 in the order of
// their insertion. Methods that take a cursor fail it when an argument, which
// was read from it, is out of range.
type Table struct {
	entries        []Field
	evicted        uint64
	size, capacity uint64
}

// Inserted returns how many entries there have ever been.
func (t *Table) Inserted() uint64 { return t.evicted + uint64(len(t.entries)) }

// Fits reports whether the field would stay in the table.
func (t *Table) Fits(f Field) bool { return f.size() <= t.capacity }

// Insert adds a field. One that does not fit empties the table.
func (t *Table) Insert(f Field) {
	t.entries, t.size = append(t.entries, f), t.size+f.size()
	t.evict()
}

// Resize sets the capacity.
func (t *Table) Resize(c *Cursor, capacity uint64) {
	if capacity > MaxCapacity {
		c.Fail(ErrMalformed)
	}
	if c.Err == nil {
		t.capacity = capacity
		t.evict()
	}
}

func (t *Table) evict() {
	for t.size > t.capacity {
		t.size -= t.entries[0].size()
		t.entries[0], t.entries = Field{}, t.entries[1:]
		t.evicted++
	}
}

// At returns the entry with this number.
func (t *Table) At(c *Cursor, number uint64) Field {
	if number < t.evicted || number >= t.Inserted() {
		c.Fail(ErrMalformed)
		return Field{}
	}
	return t.entries[number-t.evicted]
}

// Before returns the entry that is index places before the base.
func (t *Table) Before(c *Cursor, base, index uint64) Field {
	// An index past the base wraps around to a number that is out of range.
	return t.At(c, base-1-index)
}

// Buffered returns by how much the entries pass the size that any table may have.
func (t *Table) Buffered() int { return max(int(t.size)-initialCapacity, 0) }
