package attempt

// generation is the least number of entries that a recent map remembers.
const generation = 1 << 15

// A recent map forgets the entries that have long gone unused. Its zero value
// is ready, and the zero V stands for no entry.
type recent[V any] struct{ young, old map[uint64]V }

func (r *recent[V]) get(key uint64) V {
	value, found := r.young[key]
	if !found {
		if value, found = r.old[key]; found {
			r.put(key, value)
		}
	}
	return value
}

func (r *recent[V]) put(key uint64, value V) {
	if len(r.young) == generation {
		r.young, r.old = r.old, r.young
		clear(r.young)
	}
	if r.young == nil {
		r.young = map[uint64]V{}
	}
	r.young[key] = value
}
