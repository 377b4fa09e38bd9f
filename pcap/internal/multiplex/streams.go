// Package multiplex turns the field sections and data of numbered streams
// into exchanges. It is the part that HTTP/2 and HTTP/3 have in common.
package multiplex

import (
	"maps"
	"math"
	"net/http"
	"slices"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// maxOpen bounds the unanswered requests of one connection.
const maxOpen = 50_000

// Streams is the open requests of one connection. Events on a stream that is
// not open are ignored: its exchange has been delivered.
type Streams struct {
	conn     *stream.Conn
	protocol timeline.Protocol
	calls    map[uint64]*call

	// refusedFrom is the first stream that the server will not process.
	refusedFrom uint64
	// silence is why no more responses will be seen, or Answered while they may.
	silence timeline.Outcome
	// clientClosed says that the client stopped before the server did.
	clientClosed bool
}

// New returns the streams of a connection.
func New(conn *stream.Conn, protocol timeline.Protocol) *Streams {
	return &Streams{conn: conn, protocol: protocol, calls: map[uint64]*call{}, refusedFrom: math.MaxUint64}
}

// Adopt takes over a whole request that another protocol has read.
func (s *Streams) Adopt(id uint64, exchange *timeline.Exchange) {
	exchange.Response = timeline.Response{}
	exchange.Received, exchange.Finished, exchange.Origin.ResponsePacket = 0, 0, 0
	s.calls[id] = &call{exchange: exchange, messages: [2]message{stream.Client: {done: true}}}
}

// Wants reports whether more of the side's message is of any use.
func (s *Streams) Wants(from stream.Side, id uint64) bool { return s.wanting(from, id) != nil }

func (s *Streams) wanting(from stream.Side, id uint64) *call {
	if c := s.calls[id]; c != nil && !c.messages[from].done {
		return c
	}
	return nil
}

// Head takes a field section: a request, a response or trailers.
func (s *Streams) Head(from stream.Side, id uint64, head *Head, at stream.Stamp) {
	defer head.builder.Reset()
	if from == stream.Client {
		if head.method != "" && s.calls[id] == nil {
			s.begin(id, head, at)
		}
		return
	}
	switch c := s.wanting(from, id); {
	case c == nil:
	case c.answered():
		c.exchange.Response.Trailer, c.exchange.Finished = head.header(), at.Time
	case head.IsFinalResponse():
		if c.readResponse(s.conn, head, at).Stream {
			s.watchStream(id, c, at)
		}
		s.deliverIfDone(id, c)
	}
}

func (s *Streams) begin(id uint64, head *Head, at stream.Stamp) {
	if len(s.calls) >= maxOpen {
		s.conn.Note(timeline.OverLimit, "a connection had more than 50,000 unanswered requests", at)
		for _, oldest := range s.openIDs()[:maxOpen/2] {
			s.Abort(oldest, timeline.Lost, at)
		}
	}
	c := calls.Get().(*call)
	c.exchange = s.conn.Exchange(s.protocol, s.conn.Start(at))
	c.readRequest(s.conn, head)
	s.calls[id] = c
	if head.method == http.MethodConnect && head.path == "" {
		s.conn.Note(timeline.Undecoded, "a CONNECT tunnel inside HTTP/2 or HTTP/3", at)
	}
	if id >= s.refusedFrom {
		c.cut(stream.Server, timeline.Refused, at)
	} else if s.silence != timeline.Answered {
		c.cut(stream.Server, s.silence, at)
	}
}

// Data takes the next piece of a body.
func (s *Streams) Data(from stream.Side, id uint64, data []byte, at stream.Stamp) {
	switch c := s.calls[id]; {
	case c == nil:
	case c.socket != nil:
		if stream.Closes(c.socket, from, data) {
			s.endStream(id, stream.EndBy(from), at)
		}
	case !c.messages[from].done:
		m := &c.messages[from]
		_, _ = m.body.Write(data)
		m.remaining -= int64(len(data))
		if from == stream.Server && c.answered() {
			c.exchange.Finished = at.Time
		}
	}
}

// Lose records that the next n bytes of a body are not in the capture.
func (s *Streams) Lose(from stream.Side, id uint64, n int, at stream.Stamp) {
	s.conn.Note(timeline.BodyGap, "", at)
	if c := s.calls[id]; c != nil && c.socket != nil {
		c.socket.Lose()
	}
	if c := s.wanting(from, id); c != nil {
		c.messages[from].body.Lose(int64(n))
		c.messages[from].remaining -= int64(n)
	}
}

// End says that a side has sent the whole of its message.
func (s *Streams) End(from stream.Side, id uint64, at stream.Stamp) {
	switch c := s.calls[id]; {
	case c == nil:
	case c.socket != nil || c.watch != nil && from == stream.Server:
		s.endStream(id, stream.EndBy(from), at)
	case !c.messages[from].done:
		if from == stream.Server && !c.answered() {
			c.cut(from, timeline.Dropped, at)
		}
		c.finish(from)
		s.deliverIfDone(id, c)
	}
}

// Cut says that the rest of a side's message will not be seen. The outcome
// applies if that leaves the request unanswered.
func (s *Streams) Cut(side stream.Side, id uint64, outcome timeline.Outcome, at stream.Stamp) {
	switch c := s.wanting(side, id); {
	case c == nil:
	case c.watch != nil && side == stream.Server:
		s.endStream(id, endFor(outcome), at)
	default:
		c.cut(side, outcome, at)
		s.deliverIfDone(id, c)
	}
}

// Abort cuts both messages of a stream.
func (s *Streams) Abort(id uint64, outcome timeline.Outcome, at stream.Stamp) {
	s.Cut(stream.Client, id, outcome, at)
	s.Cut(stream.Server, id, outcome, at)
}

// CutRequests says that no more of any request will be seen.
func (s *Streams) CutRequests(at stream.Stamp) {
	for _, id := range s.openIDs() {
		s.Cut(stream.Client, id, timeline.Lost, at)
	}
}

// CutResponses says that no more of any response will be seen, not even to
// requests that are still to come.
func (s *Streams) CutResponses(outcome timeline.Outcome, at stream.Stamp) {
	if s.silence == timeline.Answered {
		s.silence = outcome
		s.cutResponsesFrom(0, outcome, at)
	}
}

// LoseResponses says that the capture may lack the responses to the requests
// sent by a time.
func (s *Streams) LoseResponses(sentBy timeline.Instant, at stream.Stamp) {
	for _, id := range s.openIDs() {
		if s.calls[id].exchange.Sent <= sentBy {
			s.Cut(stream.Server, id, timeline.Lost, at)
		}
	}
}

// Refuse says that the server will process no stream from first on.
func (s *Streams) Refuse(first uint64, at stream.Stamp) {
	if first < s.refusedFrom {
		s.refusedFrom = first
		s.cutResponsesFrom(first, timeline.Refused, at)
	}
}

func (s *Streams) cutResponsesFrom(first uint64, outcome timeline.Outcome, at stream.Stamp) {
	for _, id := range s.openIDs() {
		if id >= first {
			s.Cut(stream.Server, id, outcome, at)
		}
	}
}

// Close says that a side has stopped sending on the connection. The side that
// stopped first is the cause of the requests left unanswered.
func (s *Streams) Close(from stream.Side, how stream.Ending, at stream.Stamp) {
	s.clientClosed = s.clientClosed || from == stream.Client
	if from == stream.Client || how == stream.Reset {
		s.CutRequests(at)
	}
	if from == stream.Server || how == stream.Reset {
		s.CutResponses(s.unanswered(timeline.Dropped), at)
	}
}

// Flush delivers whatever is still open.
func (s *Streams) Flush(at stream.Stamp) {
	for _, id := range s.openIDs() {
		s.Abort(id, s.unanswered(timeline.Lost), at)
	}
}

func (s *Streams) unanswered(otherwise timeline.Outcome) timeline.Outcome {
	if s.clientClosed {
		return timeline.Cancelled
	}
	return otherwise
}

func (s *Streams) openIDs() []uint64 { return slices.Sorted(maps.Keys(s.calls)) }

func (s *Streams) deliverIfDone(id uint64, c *call) {
	if c.messages[stream.Client].done && c.messages[stream.Server].done {
		delete(s.calls, id)
		s.conn.Deliver(c.exchange)
		*c = call{}
		calls.Put(c)
	}
}
