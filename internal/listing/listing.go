// Package listing writes exchanges in order of sending, as `retrylint
// timeline` shows them, in memory that does not grow with their number.
package listing

import (
	"cmp"
	"iter"
	"strings"

	"retrylint/analyze/attempt"
	"retrylint/timeline"
)

// A Writer is one format of timeline.
type Writer interface {
	Write(*timeline.Exchange) error
	Close() error
}

// Exchanges are in order of sending, and can be gone through more than once.
type Exchanges = iter.Seq[*timeline.Exchange]

// A Listing is a timeline.Sink that sorts exchanges into a Writer.
type Listing struct {
	Writer  Writer
	InScope func(host string) bool
	// Sanitiser is set for a format that shows more than the request line.
	Sanitiser *attempt.Sanitiser
	// Streams lets exchanges out as soon as their reader's horizon has passed
	// them. That needs a single input, and no selection afterwards.
	Streams bool
	// Connects also lists refused connections, which are no exchanges, so that a
	// saved file leads to the same findings.
	Connects bool

	Coverage timeline.Coverage
	held     sorter
	written  int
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
	l.held.add(exchange)
	for l.Streams && l.held.hasBefore(horizon) {
		l.write(l.held.pop())
	}
}

// strip copies what it keeps, which may be a part of a much longer string.
func strip(exchange *timeline.Exchange) {
	request := &exchange.Request
	*request = timeline.Request{
		Method: request.Method, Scheme: request.Scheme, Host: strings.Clone(request.Host), Target: strings.Clone(request.Target),
	}
	response := timeline.Response{Status: exchange.Response.Status}
	if wait, found := exchange.Response.Header.Lookup("retry-after"); found {
		response.Header = timeline.NewHeader("retry-after", wait)
	}
	exchange.Response, exchange.Saved, exchange.Code = response, nil, nil
}

// Note takes a reader's word of something unread.
func (l *Listing) Note(note timeline.Note) { l.Coverage.Add(note) }

// Close writes what is still held. If choose is not nil, it picks from that.
func (l *Listing) Close(choose func(Exchanges) Exchanges) error {
	defer l.held.close()
	rest := Exchanges(l.held.all)
	if choose != nil {
		rest = choose(rest)
	}
	for exchange := range rest {
		l.write(exchange)
	}
	if err := cmp.Or(l.err, l.held.err); err != nil {
		return err
	}
	return l.Writer.Close()
}

// Taken returns how many exchanges were in scope.
func (l *Listing) Taken() int { return l.held.added }

// Written returns how many exchanges were listed.
func (l *Listing) Written() int { return l.written }

func (l *Listing) write(exchange *timeline.Exchange) {
	if l.err == nil && (l.Connects || !exchange.IsRefusedConnect()) {
		l.err = l.Writer.Write(exchange)
		l.written++
	}
}
