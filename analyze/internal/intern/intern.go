// Package intern lets equal values, of which traffic has many, share one copy.
package intern

// capacity is how many values a table holds before it starts over.
const capacity = 1 << 12

// A Table holds the shared copies. The zero value is ready for use.
type Table[T comparable] struct {
	known map[T]*T
	// latest saves hashing a value that comes again and again.
	latest *T
}

// Share returns the shared copy of a value.
func (t *Table[T]) Share(value T) *T {
	if t.latest != nil && *t.latest == value {
		return t.latest
	}
	if t.latest = t.known[value]; t.latest != nil {
		return t.latest
	}
	if t.known == nil || len(t.known) == capacity {
		t.known = map[T]*T{}
	}
	kept := value
	t.known[value], t.latest = &kept, &kept
	return &kept
}
