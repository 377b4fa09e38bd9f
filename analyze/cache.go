package analyze

// maxCached is how many values a cache holds before it starts over.
const maxCached = 1 << 12

// A cache lets equal values, of which traffic has many, share one copy.
type cache[T comparable] map[T]*T

func (c cache[T]) share(value T) *T {
	if known := c[value]; known != nil {
		return known
	}
	if len(c) == maxCached {
		clear(c)
	}
	kept := value
	c[value] = &kept
	return &kept
}
