package input

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"retrylint/timeline"
)

// A Backlog holds exchanges that come in any order, until their time has come.
type Backlog interface {
	timeline.Sink
	// Release passes on the exchanges that were over by then.
	Release(until timeline.Instant)
}

// Merge feeds the captures to a sink as one timeline, those of HAR files by way
// of the backlog. While a single pipe of packets is read, onTick is told now and
// then how long it has been quiet. Merge reads all that it can, and reports
// every input that failed.
func (r *Reader) Merge(names []string, sink timeline.Sink, entries Backlog, onTick func(quiet time.Duration)) error {
	m := &merger{reader: r, sink: sink, entries: entries}
	for _, name := range names {
		s, err := r.open(name)
		switch {
		case err != nil:
		case !s.packets:
			err = r.read(s, m.entries)
		case s.live && len(names) == 1:
			err = r.start(s).drain(sink, onTick)
		default:
			m.waiting = append(m.waiting, r.newFeed(s, len(names) > 1))
		}
		m.failures = append(m.failures, failure(name, err, sink))
	}
	m.run()
	return errors.Join(m.failures...)
}

// A merger interleaves packet captures, which stream in order of time, with
// the entries of HAR files, which have to be gathered and sorted.
type merger struct {
	reader  *Reader
	sink    timeline.Sink
	entries Backlog
	// waiting feeds start when the timeline reaches them, so that a directory
	// of rotated captures does not have them all open at once.
	waiting, active []*feed
	failures        []error
}

// A feed is a packet capture and how far it has been merged.
type feed struct {
	name string
	// source is nil until a feed that was closed to wait is opened again.
	source *source
	queue  *queue
	batch  []event
	// at is the time of its next exchange.
	at timeline.Instant
}

func (r *Reader) newFeed(s *source, amongOthers bool) *feed {
	if !amongOthers || s.live || s.name == StandardInput {
		return &feed{name: s.name, source: s}
	}
	scout := &scout{content: s.content}
	s.content = scout
	_ = r.read(s, scout) // the full reading meets any error again
	return &feed{name: s.name, at: timeline.Instant(scout.first.Load())}
}

// A scout reads a capture only as far as its first exchange.
type scout struct {
	content io.Reader
	first   atomic.Int64
}

func (s *scout) Read(buffer []byte) (int, error) {
	if s.first.Load() != 0 {
		return 0, io.EOF
	}
	return s.content.Read(buffer)
}

func (s *scout) Exchange(exchange *timeline.Exchange) {
	s.first.CompareAndSwap(0, int64(exchange.Sent))
}
func (s *scout) Note(timeline.Note) {}

func (m *merger) run() {
	byTime := func(a, b *feed) int { return cmp.Compare(a.at, b.at) }
	slices.SortStableFunc(m.waiting, byTime)
	for len(m.waiting)+len(m.active) > 0 {
		var next *feed
		if len(m.active) > 0 {
			next = slices.MinFunc(m.active, byTime)
		}
		if len(m.waiting) > 0 && (next == nil || m.waiting[0].at <= next.at) {
			m.activate()
			continue
		}
		m.entries.Release(next.at)
		m.sink.Exchange(next.batch[0].exchange)
		next.batch = next.batch[1:]
		m.advance(next)
	}
	m.entries.Release(timeline.Forever)
}

func (m *merger) activate() {
	f := m.waiting[0]
	m.waiting = m.waiting[1:]
	if f.source == nil {
		var err error
		if f.source, err = m.reader.open(f.name); err != nil {
			m.failures = append(m.failures, failure(f.name, err, m.sink))
			return
		}
	}
	f.queue = m.reader.start(f.source)
	m.active = append(m.active, f)
	m.advance(f)
}

// advance moves a feed to its next exchange, or retires it.
func (m *merger) advance(f *feed) {
	for more := true; more; f.batch, more = <-f.queue.batches {
		for ; len(f.batch) > 0; f.batch = f.batch[1:] {
			if exchange := f.batch[0].exchange; exchange != nil {
				f.at = max(exchange.Finished, exchange.Sent)
				return
			}
			f.batch[0].deliver(m.sink)
		}
	}
	m.failures = append(m.failures, failure(f.name, f.queue.err, m.sink))
	m.active = slices.DeleteFunc(m.active, func(other *feed) bool { return other == f })
}
