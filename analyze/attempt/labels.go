package attempt

// labels numbers digests in order of appearance, from 1, in bounded memory. One
// that was forgotten gets a new number, so two digests never share one.
type labels struct {
	last uint64
	// Healthy traffic must not push out the failures that await their retry.
	passing, lasting recent[uint64]
}

// of keeps 0, which stands for no digest.
func (l *labels) of(digest uint64, lasting bool) uint64 {
	if digest == 0 {
		return 0
	}
	label := l.lasting.get(digest)
	if label != 0 {
		return label
	}
	if label = l.passing.get(digest); label == 0 {
		l.last++
		label = l.last
		l.passing.put(digest, label)
	}
	if lasting {
		l.lasting.put(digest, label)
	}
	return label
}
