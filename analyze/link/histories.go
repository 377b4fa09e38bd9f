package link

import "retrylint/timeline"

const (
	// historyBuckets is enough for the requests that a busy client makes between
	// two rounds of a poll.
	historyBuckets = 1 << 15
	bucketsPerPage = 1 << 7
)

// A historyTable remembers recent healthy requests in fixed memory. Every
// healthy exchange passes through it, so a bucket is one cache line. Pages are
// made on first use, which keeps a small capture small.
type historyTable [historyBuckets / bucketsPerPage]*[bucketsPerPage]historyBucket

type historyBucket [2]historySlot

type historySlot struct {
	key uint64
	history
}

func (t *historyTable) bucket(key uint64) *historyBucket {
	page := &t[key%historyBuckets/bucketsPerPage]
	if *page == nil {
		*page = new([bucketsPerPage]historyBucket)
	}
	return &(*page)[key%bucketsPerPage]
}

func (t *historyTable) record(key uint64, sent timeline.Instant) {
	bucket := t.bucket(key)
	slot := &bucket[0]
	if slot.key != key && (bucket[1].key == key || bucket[1].wantedUntil() < slot.wantedUntil()) {
		slot = &bucket[1]
	}
	if slot.key != key {
		*slot = historySlot{key: key}
	}
	slot.record(sent)
}

// wantedUntil lets a request that repeats outlast those that came only once.
func (s *historySlot) wantedUntil() timeline.Instant {
	if s.history[1] != 0 {
		return s.history[0].Add(CallLifetime)
	}
	return s.history[0]
}

func (t *historyTable) lookup(key uint64) history {
	for _, slot := range t.bucket(key) {
		if slot.key == key {
			return slot.history
		}
	}
	return history{}
}
