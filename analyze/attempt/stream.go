package attempt

import (
	"time"

	"github.com/tidwall/gjson"

	"retrylint/analyze/backoff"
	"retrylint/provider"
	"retrylint/timeline"
)

// A Stream is what became of a stream or socket that an attempt opened.
type Stream struct {
	provider.StreamReading
	End timeline.StreamEnd
	// Lasted runs from the sending of the request.
	Lasted time.Duration
}

// EndedEarly reports whether it was over within moments, with its job not done.
func (s *Stream) EndedEarly() bool {
	served := s.Yield == provider.Progress || s.Yield == provider.Plenty && s.Lasted >= time.Second
	return s.End != timeline.StillOpen && s.Lasted < timeline.StreamWatch && !served
}

// Fate says in a few words how it ended early.
func (s *Stream) Fate() string {
	if s.End == timeline.EndUnrecorded {
		return "end not recorded"
	}
	return "ended after " + backoff.FormatDuration(s.Lasted)
}

// Ended is when the stream that the attempt opened was over, or else Answered.
func (a *Attempt) Ended() timeline.Instant {
	if a.Stream == nil {
		return a.Answered
	}
	return max(a.Answered, a.Sent.Add(a.Stream.Lasted))
}

// readChannel looks closer only at what failed or stayed open, which spares
// the healthy exchanges.
func (f *Facts) readChannel(exchange *timeline.Exchange) {
	end := exchange.Response.Body.End
	if end == timeline.NotWatched && f.Signal == plainSuccess {
		return
	}
	f.Channel, f.AsksForSocket = provider.ChannelOf(&exchange.Request), provider.AsksForSocket(&exchange.Request)
	if end != timeline.NotWatched {
		f.Stream = &Stream{provider.ReadStream(exchange), end, max(exchange.Finished.Sub(exchange.Sent), 0)}
	}
}

// IsSavedGrant reports whether a sanitised exchange asked for a token.
func IsSavedGrant(exchange *timeline.Exchange) bool {
	return gjson.GetBytes(exchange.Saved, "grant").Exists()
}

// The stored names of these enumerations.
var (
	channelNames = []string{provider.Call: "", provider.Stream: "stream", provider.Watch: "watch", provider.Telemetry: "telemetry"}
	grantNames   = []string{provider.NoGrant: "", provider.SignIn: "sign-in", provider.Refresh: "refresh"}
	endNames     = []string{
		timeline.NotWatched: "", timeline.StillOpen: "open", timeline.EndedByServer: "server",
		timeline.EndedByClient: "client", timeline.EndUnrecorded: "unrecorded",
	}
	yieldNames = []string{
		provider.Nothing: "nothing", provider.Little: "little", provider.Plenty: "plenty",
		provider.Progress: "progress", provider.UnknownYield: "unknown",
	}
)

type savedStream struct {
	End       string        `json:"end"`
	Lasted    time.Duration `json:"lastedNanos"`
	Yield     string        `json:"yield"`
	Socket    bool          `json:"socket,omitzero"`
	Events    bool          `json:"events,omitzero"`
	SetsRetry bool          `json:"setsRetry,omitzero"`
	Retry     time.Duration `json:"retryNanos,omitzero"`
}

func saveStream(s *Stream) *savedStream {
	if s == nil {
		return nil
	}
	return &savedStream{endNames[s.End], s.Lasted, yieldNames[s.Yield], s.Socket, s.IsEvents, s.SetsRetry, s.Retry}
}

func (s *savedStream) restore() *Stream {
	if s == nil {
		return nil
	}
	reading := provider.StreamReading{
		Yield: named[provider.Yield](yieldNames, s.Yield), Socket: s.Socket, IsEvents: s.Events, SetsRetry: s.SetsRetry, Retry: s.Retry,
	}
	return &Stream{reading, named[timeline.StreamEnd](endNames, s.End), s.Lasted}
}
