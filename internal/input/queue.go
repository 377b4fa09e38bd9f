package input

import (
	"sync"
	"time"

	"retrylint/timeline"
)

const (
	batchEvents = 256
	batchBytes  = 1 << 20
)

// An event is an exchange or, when that is nil, a note.
type event struct {
	exchange *timeline.Exchange
	note     *timeline.Note
}

func (e event) deliver(sink timeline.Sink) {
	if e.exchange != nil {
		sink.Exchange(e.exchange)
	} else {
		sink.Note(*e.note)
	}
}

// A queue carries a reader's events to another goroutine in batches, so that
// decoding and analysis each have a core and seldom wake one another.
type queue struct {
	batches chan []event
	// err is the reader's, and is set when batches is closed.
	err error

	filling sync.Mutex
	batch   []event
	bytes   int
}

// start reads a source in the background.
func (r *Reader) start(s *source) *queue {
	q := &queue{batches: make(chan []event, 2)}
	go func() {
		q.err = r.read(s, q)
		q.filling.Lock()
		defer q.filling.Unlock()
		q.send()
		close(q.batches)
	}()
	return q
}

func (q *queue) Exchange(exchange *timeline.Exchange) {
	q.add(event{exchange: exchange}, cap(exchange.Request.Body.Data)+cap(exchange.Response.Body.Data))
}

func (q *queue) Note(note timeline.Note) { q.add(event{note: &note}, 0) }

func (q *queue) add(e event, bytes int) {
	q.filling.Lock()
	defer q.filling.Unlock()
	if q.batch == nil {
		q.batch = make([]event, 0, batchEvents)
	}
	q.batch, q.bytes = append(q.batch, e), q.bytes+bytes
	if len(q.batch) == batchEvents || q.bytes >= batchBytes {
		q.send()
	}
}

func (q *queue) send() {
	q.batches <- q.batch
	q.batch, q.bytes = nil, 0
}

// drain delivers every event, none later than the next tick, and returns the
// reader's error. onTick is told how long ago the last event came.
func (q *queue) drain(sink timeline.Sink, onTick func(quiet time.Duration)) error {
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	lastTraffic := time.Now()
	deliver := func(batch []event) {
		for _, e := range batch {
			e.deliver(sink)
		}
		if len(batch) > 0 {
			lastTraffic = time.Now()
		}
	}
	for {
		select {
		case batch, more := <-q.batches:
			if !more {
				return q.err
			}
			deliver(batch)
		case <-ticker.C:
			deliver(q.takePartial())
			onTick(time.Since(lastTraffic))
		}
	}
}

// takePartial returns the batch being filled, if it is next in line.
func (q *queue) takePartial() (batch []event) {
	if !q.filling.TryLock() {
		return nil
	}
	defer q.filling.Unlock()
	if len(q.batches) == 0 {
		batch, q.batch, q.bytes = q.batch, nil, 0
	}
	return batch
}
