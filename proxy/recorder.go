package proxy

import (
	"container/list"
	"net/http"
	"slices"
	"sync"
	"time"

	"retrylint/timeline"
)

// A recorder times exchanges and gives them to a sink, one at a time.
type recorder struct {
	policy timeline.BodyPolicy
	start  time.Time

	mu   sync.Mutex
	sink timeline.Sink
	// inFlight holds the undelivered exchanges in order of sending.
	inFlight list.List
}

func newRecorder(sink timeline.Sink, policy timeline.BodyPolicy) *recorder {
	return &recorder{sink: sink, policy: policy, start: time.Now()}
}

// now follows the monotonic clock, so that a step of the wall clock cannot
// make a wait look short.
func (r *recorder) now() timeline.Instant { return timeline.At(r.start).Add(time.Since(r.start)) }

func (r *recorder) inspect(f func(timeline.Instant)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f(r.now())
}

// A record is an exchange in the making.
type record struct {
	timeline.Exchange
	recorder *recorder
	// stream is set once the response is a stream, which then delivers the record.
	stream *lasting
	// place is nil once delivered, and for an exchange that is not to be.
	place  *list.Element
	upload *upload
	// observe, if set, sees the exchange before the sink does.
	observe func(*timeline.Exchange)
}

// begin puts a record in flight.
func (r *recorder) begin(rec *record, conn *connection) {
	r.mu.Lock()
	defer r.mu.Unlock()
	rec.Client, rec.Connection = conn.client, conn.id
	rec.Sent = r.now()
	rec.Issued = rec.Sent
	if !conn.used {
		rec.Issued, conn.used = conn.opened, true
	}
	rec.place = r.inFlight.PushBack(rec.Sent)
}

// answer notes the response's head, and returns the plan for its body.
func (rec *record) answer(status int, header http.Header) timeline.BodyPlan {
	rec.Received = rec.recorder.now()
	rec.Response = timeline.Response{Status: status, Header: convertHeader(header)}
	return rec.recorder.policy.ResponseBody(&rec.Request, &rec.Response)
}

// fail delivers an exchange that got no response.
func (rec *record) fail(outcome timeline.Outcome) {
	if rec.stream != nil {
		rec.stream.end(timeline.EndedByClient)
		return
	}
	rec.Outcome, rec.Received = outcome, rec.recorder.now()
	rec.deliver()
}

// deliver gives the exchange to the sink. Later calls do nothing.
func (rec *record) deliver() {
	if rec.place == nil {
		return
	}
	exchange := rec.Exchange
	exchange.Request.Body = rec.upload.finish()
	exchange.Finished = max(exchange.Finished, exchange.Received)

	r := rec.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	exchange.Horizon = r.inFlight.Front().Value.(timeline.Instant)
	r.inFlight.Remove(rec.place)
	rec.place = nil
	if rec.observe != nil {
		rec.observe(&exchange)
	}
	r.sink.Exchange(&exchange)
}

// convertHeader sorts the fields, since net/http has lost their order.
func convertHeader(header http.Header) timeline.Header {
	names := make([]string, 0, 32)
	for name := range header {
		names = append(names, name)
	}
	slices.Sort(names)
	var builder timeline.HeaderBuilder
	for _, name := range names {
		for _, value := range header[name] {
			builder.AddString(name, value)
		}
	}
	return builder.Build()
}
