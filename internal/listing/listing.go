// Package listing writes exchanges in order of sending, as `retrylint
// timeline` shows them.
package listing

import (
	"container/heap"
	"strings"

	"retrylint/analyze"
	"retrylint/timeline"
)

// A Writer is one format of timeline.
type Writer interface {
	Write(*timeline.Exchange) error
	Close() error
}

// A Listing is a timeline.Sink that sorts exchanges into a Writer.
type Listing struct {
	Writer  Writer
	InScope func(host string) bool
	// Sanitiser is set for a format that shows more than the request line.
	Sanitiser *analyze.Sanitiser
	// Streams lets exchanges out as soon as their reader's horizon has passed
	// them. That needs a single input, and no selection afterwards.
	Streams bool

	Coverage timeline.Coverage
	held     bySending
	taken    int
	err      error
}

// Exchange takes an exchange, and keeps no more of it than is written.
func (l *Listing) Exchange(exchange *timeline.Exchange) {
	horizon := exchange.Horizon
	if l.err != nil || l.InScope != nil && !l.InScope(exchange.Request.Host) {
		return
	}
	if l.Sanitiser == nil {
		strip(exchange)
	} else if exchange, l.err = l.Sanitiser.Sanitise(exchange); l.err != nil {
		return
	}
	l.taken++
	heap.Push(&l.held, entry{exchange.Sent, l.taken, exchange})
	for l.Streams && len(l.held) > 0 && l.held[0].sent < horizon {
		l.write(heap.Pop(&l.held).(entry).exchange)
	}
}

func strip(exchange *timeline.Exchange) {
	request := &exchange.Request
	*request = timeline.Request{
		Method: request.Method, Scheme: request.Scheme, Host: strings.Clone(request.Host), Target: strings.Clone(request.Target),
	}
	exchange.Response = timeline.Response{Status: exchange.Response.Status}
	exchange.Saved, exchange.Code = nil, nil
}

// Note takes a reader's word of something unread.
func (l *Listing) Note(note timeline.Note) { l.Coverage.Add(note) }

// Close writes what is still held. If choose is not nil, it picks from that.
func (l *Listing) Close(choose func([]*timeline.Exchange) []*timeline.Exchange) error {
	rest := make([]*timeline.Exchange, 0, len(l.held))
	for len(l.held) > 0 {
		rest = append(rest, heap.Pop(&l.held).(entry).exchange)
	}
	if choose != nil {
		rest = choose(rest)
	}
	for _, exchange := range rest {
		l.write(exchange)
	}
	if l.err != nil {
		return l.err
	}
	return l.Writer.Close()
}

// Taken returns how many exchanges were in scope.
func (l *Listing) Taken() int { return l.taken }

func (l *Listing) write(exchange *timeline.Exchange) {
	if l.err == nil {
		l.err = l.Writer.Write(exchange)
	}
}

type entry struct {
	sent     timeline.Instant
	order    int
	exchange *timeline.Exchange
}

// bySending is a heap with the earliest request on top.
type bySending []entry

func (h bySending) Len() int      { return len(h) }
func (h bySending) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *bySending) Push(e any)   { *h = append(*h, e.(entry)) }

func (h bySending) Less(i, j int) bool {
	return h[i].sent < h[j].sent || h[i].sent == h[j].sent && h[i].order < h[j].order
}

func (h *bySending) Pop() any {
	last := len(*h) - 1
	top := (*h)[last]
	(*h)[last], *h = entry{}, (*h)[:last]
	return top
}
