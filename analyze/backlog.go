package analyze

import (
	"cmp"
	"slices"
	"strings"

	"retrylint/analyze/attempt"
	"retrylint/analyze/internal/intern"
	"retrylint/timeline"
)

// A Backlog takes exchanges in any order, as a HAR has them, and holds them as
// small records until they can go to its analyzer in order. It is a timeline.Sink.
type Backlog struct {
	analyzer  *Analyzer
	records   []*record
	templates intern.Table[attempt.Attempt]
	code      intern.Table[timeline.CodeLocation]
}

// A record is the fields that differ from one attempt to the next. The rest,
// which is most of an Attempt, is in a template that similar attempts share.
type record struct {
	template               *attempt.Attempt
	target                 string
	issued, sent, answered timeline.Instant

	route, request, resource, endpointKey uint64
	callID, idempotencyKey, connection    uint64
	line                                  int32
	bodySize                              uint32
}

// swap exchanges the record's fields with the attempt's, which packs an
// attempt into an empty record and unpacks a record into its template.
func (r *record) swap(a *attempt.Attempt) {
	r.target, a.Target = a.Target, r.target
	r.issued, a.Issued = a.Issued, r.issued
	r.sent, a.Sent = a.Sent, r.sent
	r.answered, a.Answered = a.Answered, r.answered
	r.route, a.Route = a.Route, r.route
	r.request, a.Request = a.Request, r.request
	r.resource, a.Resource = a.Resource, r.resource
	r.endpointKey, a.EndpointKey = a.EndpointKey, r.endpointKey
	r.callID, a.CallID = a.CallID, r.callID
	r.idempotencyKey, a.IdempotencyKey = a.IdempotencyKey, r.idempotencyKey
	r.connection, a.Connection = a.Connection, r.connection
	r.line, a.Origin.Line = int32(a.Origin.Line), int(r.line)
	r.bodySize, a.BodySize = a.BodySize, r.bodySize
}

// NewBacklog returns an empty backlog for the analyzer.
func NewBacklog(analyzer *Analyzer) *Backlog {
	return &Backlog{analyzer: analyzer}
}

// Exchange holds an exchange back.
func (b *Backlog) Exchange(exchange *timeline.Exchange) {
	var next attempt.Attempt
	if !b.analyzer.describe(exchange, &next) {
		return
	}
	r := &record{}
	r.swap(&next)
	if next.Code != nil {
		next.Code = b.code.Share(*next.Code)
	}
	r.template, r.target = b.templates.Share(next), strings.Clone(r.target)
	b.records = append(b.records, r)
}

// Note passes a note straight on.
func (b *Backlog) Note(note timeline.Note) { b.analyzer.Note(note) }

// Release gives the analyzer the exchanges.
func (b *Backlog) Release() {
	slices.SortFunc(b.records, func(a, b *record) int {
		if a.answered != b.answered {
			return cmp.Compare(a.answered, b.answered)
		}
		return cmp.Or(cmp.Compare(a.sent, b.sent), cmp.Compare(a.line, b.line), cmp.Compare(a.request, b.request))
	})
	for len(b.records) > 0 {
		next := &b.analyzer.next
		*next = *b.records[0].template
		b.records[0].swap(next)
		b.records[0], b.records = nil, b.records[1:]
		b.analyzer.add(next)
	}
}
