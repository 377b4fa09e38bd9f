package analyze

import (
	"cmp"
	"slices"
	"strings"

	"retrylint/timeline"
)

// A Backlog takes exchanges in any order, as a HAR has them, and holds them as
// small records until they can go to its analyzer in order. It is a timeline.Sink.
type Backlog struct {
	analyzer  *Analyzer
	records   []*record
	sorted    bool
	templates cache[Attempt]
	code      cache[timeline.CodeLocation]
}

// A record is the fields that differ from one attempt to the next. The rest,
// which is most of an Attempt, is in a template that similar attempts share.
type record struct {
	template               *Attempt
	target                 string
	issued, sent, answered timeline.Instant

	route, request, resource, endpointKey uint64
	callID, idempotencyKey, connection    uint64
	line                                  int32
	bodySize                              uint32
}

// swap exchanges the record's fields with the attempt's, which packs an
// attempt into an empty record and unpacks a record into its template.
func (r *record) swap(a *Attempt) {
	r.target, a.target = a.target, r.target
	r.issued, a.Issued = a.Issued, r.issued
	r.sent, a.Sent = a.Sent, r.sent
	r.answered, a.Answered = a.Answered, r.answered
	r.route, a.route = a.route, r.route
	r.request, a.request = a.request, r.request
	r.resource, a.resource = a.resource, r.resource
	r.endpointKey, a.endpointKey = a.endpointKey, r.endpointKey
	r.callID, a.callID = a.callID, r.callID
	r.idempotencyKey, a.IdempotencyKey = a.IdempotencyKey, r.idempotencyKey
	r.connection, a.connection = a.connection, r.connection
	r.line, a.origin.Line = int32(a.origin.Line), int(r.line)
	r.bodySize, a.bodySize = a.bodySize, r.bodySize
}

// NewBacklog returns an empty backlog for the analyzer.
func NewBacklog(analyzer *Analyzer) *Backlog {
	return &Backlog{analyzer: analyzer, templates: cache[Attempt]{}, code: cache[timeline.CodeLocation]{}}
}

// Exchange holds an exchange back.
func (b *Backlog) Exchange(exchange *timeline.Exchange) {
	var attempt Attempt
	if !b.analyzer.describe(exchange, &attempt) {
		return
	}
	r := &record{}
	r.swap(&attempt)
	if attempt.code != nil {
		attempt.code = b.code.share(*attempt.code)
	}
	r.template, r.target = b.templates.share(attempt), strings.Clone(r.target)
	b.records, b.sorted = append(b.records, r), false
}

// Note passes a note straight on.
func (b *Backlog) Note(note timeline.Note) { b.analyzer.Note(note) }

// Release gives the analyzer the exchanges that were over by then.
func (b *Backlog) Release(until timeline.Instant) {
	if !b.sorted {
		slices.SortFunc(b.records, func(a, b *record) int {
			if a.answered != b.answered {
				return cmp.Compare(a.answered, b.answered)
			}
			return cmp.Or(cmp.Compare(a.sent, b.sent), cmp.Compare(a.line, b.line), cmp.Compare(a.request, b.request))
		})
		b.sorted = true
	}
	for len(b.records) > 0 && b.records[0].answered <= until {
		attempt := *b.records[0].template
		b.records[0].swap(&attempt)
		b.records[0], b.records = nil, b.records[1:]
		b.analyzer.add(&attempt)
	}
}

// ReleaseAll empties the backlog into the analyzer.
func (b *Backlog) ReleaseAll() { b.Release(forever) }
