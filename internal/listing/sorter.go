package listing

import (
	"fmt"
	"iter"
	"slices"

	"retrylint/timeline"
)

// runLength is how many exchanges are sorted in memory: about 10 MB of them.
const runLength = 8192

// A sorter puts exchanges in order of sending. When it holds too many, it
// moves them to a spool as one sorted run, and merges the runs at the end.
type sorter struct {
	recent queue
	spool  spool
	added  int
	err    error
}

func (s *sorter) add(exchange *timeline.Exchange) {
	s.added++
	s.recent.push(entry{exchange.Sent, s.added, exchange})
	if len(s.recent) == runLength {
		if s.err == nil {
			s.fail(s.spool.add(s.inMemory))
		}
		s.recent = nil
	}
}

// hasBefore reports whether pop would return an exchange sent before a time.
// Once there is a spool, the earliest may be in it, and has to wait for all.
func (s *sorter) hasBefore(at timeline.Instant) bool {
	return s.spool.file == nil && s.recent.hasBefore(at)
}

func (s *sorter) pop() *timeline.Exchange { return s.recent.pop().exchange }

func (s *sorter) inMemory(yield func(*timeline.Exchange) bool) {
	slices.SortFunc(s.recent, compareEntries) // a sorted heap is still a heap
	for _, e := range s.recent {
		if !yield(e.exchange) {
			return
		}
	}
}

// all yields everything that is held, and keeps it.
func (s *sorter) all(yield func(*timeline.Exchange) bool) {
	var heads queue
	var readers []func() (*timeline.Exchange, bool)
	advance := func(run int) {
		if exchange, more := readers[run](); more {
			heads.push(entry{exchange.Sent, run, exchange})
		}
	}
	for i, run := range append(s.spool.runs(s.fail), s.inMemory) {
		next, stop := iter.Pull(run)
		defer stop()
		readers = append(readers, next)
		advance(i)
	}
	for len(heads) > 0 && s.err == nil {
		first := heads.pop()
		if !yield(first.exchange) {
			return
		}
		advance(first.order)
	}
}

func (s *sorter) fail(err error) {
	if err != nil {
		s.err = fmt.Errorf("cannot sort so long a list in a temporary file: %w", err)
	}
}

func (s *sorter) close() { s.spool.close() }
