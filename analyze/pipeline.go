package analyze

import (
	"sync"

	"retrylint/analyze/attempt"
	"retrylint/timeline"
)

const (
	// A batch ends at either size. Its attempts point into their requests' heads.
	batchAttempts, batchBytes = 256, 256 << 10
	// batchesAhead lets describing go on while the linker closes many calls at once.
	batchesAhead = 32
)

// A Pipeline feeds an analyzer as its own methods would, but links and judges on
// a goroutine of its own while the caller's describes. It is a timeline.Sink.
type Pipeline struct {
	analyzer    *Analyzer
	batch       []attempt.Attempt
	bytes       int
	full, empty chan []attempt.Attempt
	linking     sync.WaitGroup
}

// NewPipeline returns an empty pipeline to the analyzer.
func NewPipeline(analyzer *Analyzer) *Pipeline { return &Pipeline{analyzer: analyzer} }

// Exchange takes the next exchange.
func (p *Pipeline) Exchange(exchange *timeline.Exchange) {
	p.batch = append(p.batch, attempt.Attempt{})
	next := &p.batch[len(p.batch)-1]
	switch p.bytes += len(exchange.Request.Target) + exchange.Request.Header.Size(); {
	case !p.analyzer.describe(exchange, next):
		p.batch = p.batch[:len(p.batch)-1]
	case next.Batch != nil:
		p.Release() // Its items need the describer.
	case len(p.batch) == batchAttempts || p.bytes >= batchBytes:
		p.send()
	}
}

// Note takes a reader's word of something unread.
func (p *Pipeline) Note(note timeline.Note) {
	p.Release()
	p.analyzer.Note(note)
}

// Release gives the analyzer all exchanges so far. It may then be used until the next.
func (p *Pipeline) Release() {
	if p.full != nil {
		close(p.full)
		p.linking.Wait()
		p.full = nil
	}
	p.batch, p.bytes = p.add(p.batch), 0
}

func (p *Pipeline) send() {
	if p.full == nil {
		p.full, p.empty = make(chan []attempt.Attempt, batchesAhead), make(chan []attempt.Attempt, batchesAhead+2)
		p.linking.Go(func() {
			for batch := range p.full {
				p.empty <- p.add(batch)
			}
		})
	}
	p.full <- p.batch
	select {
	case p.batch = <-p.empty:
	default:
		p.batch = make([]attempt.Attempt, 0, batchAttempts)
	}
	p.bytes = 0
}

// add returns the batch emptied.
func (p *Pipeline) add(batch []attempt.Attempt) []attempt.Attempt {
	for i := range batch {
		p.analyzer.add(&batch[i])
	}
	return batch[:0]
}
