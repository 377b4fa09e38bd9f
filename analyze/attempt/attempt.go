// Package attempt reduces an exchange to what the analysis needs: who sent it,
// which request it is, and what came of it.
package attempt

import (
	"strings"
	"time"

	"retrylint/provider"
	"retrylint/redact"
	"retrylint/sdk"
	"retrylint/timeline"
)

const (
	// DefaultTolerance is forgiven on every wait, for a timer that fires a moment early.
	DefaultTolerance = 50 * time.Millisecond
	// ClockGrain covers HAR files that round each phase to a millisecond.
	ClockGrain = 2 * time.Millisecond
)

// An Attempt is all that the analysis keeps of an exchange, or of one item in
// a batch: times, digests and the signal, with no header or body.
type Attempt struct {
	Facts

	Issued, Sent timeline.Instant
	// Answered is when the client learnt the outcome, or Sent if it never did.
	Answered timeline.Instant
	Status   int16
	Outcome  timeline.Outcome

	Protocol   timeline.Protocol
	Secure     bool
	Connection uint64
	Host       *Host
	Place      *Place
	// EndpointKey identifies the endpoint even when it has no Place of its own.
	EndpointKey uint64
	Target      string
	Origin      timeline.Origin
	Code        *timeline.CodeLocation

	// ActiveWait is an earlier response whose stated wait covered this request's
	// limit when it was sent: a throttle, a spent limit or a redirect.
	ActiveWait *Attempt
	// SameLimit says that the two requests are known to share that limit.
	SameLimit bool
	// LastSignedIn is when a request with a credential last went to the host.
	LastSignedIn timeline.Instant
	// Busy says that the client had other requests to the host in flight.
	Busy bool
	// LookedUp says that a write is resent after its sender asked what became of it.
	LookedUp bool
	// IsConnect marks a refused connection, of which no request is known.
	IsConnect bool
	// Interleaved says that its connection had last carried another request.
	Interleaved bool
}

// Facts are what the analysis takes from headers and bodies. A saved HAR
// carries them in place of those.
type Facts struct {
	Signal *provider.Signal
	SDK    *sdk.SDK
	// Batch is set on a batch and on each of its items.
	Batch *Batch
	// Stream is set if the response opened a stream or socket.
	Stream *Stream

	// Caller is the address and the identity behind the credential.
	Caller uint64
	// Credential differs when a token was refreshed.
	Credential uint64
	Key
	Bucket uint64
	// Location is the resource that a redirect names.
	Location uint64
	CallID   uint64
	// IdempotencyKey is a digest of the key, or 0 without one.
	IdempotencyKey uint64
	BodySize       uint32

	// Retries is the SDK's count of earlier attempts, if Counted.
	Retries uint16
	Counted bool
	Body    BodyState
	Effect  provider.Effect
	IsItem  bool
	Grant   provider.Grant
	// Channel and AsksForSocket are not read for an ordinary success.
	Channel       provider.Channel
	AsksForSocket bool
	// Relayed says that the capture also holds the leg by which a sidecar passed it on.
	Relayed bool
}

// A BodyState says what is known of a request's body.
type BodyState uint8

// The states of a body.
const (
	NoBody BodyState = iota
	RecordedBody
	UnrecordedBody
)

// Failed reports whether the client has reason to try again.
func (a *Attempt) Failed() bool {
	if a.Outcome != timeline.Answered {
		return a.Unanswered()
	}
	return a.Signal.Kind != provider.Success && a.Signal.Kind != provider.Redirect
}

// Succeeded reports whether the attempt ended its call well.
func (a *Attempt) Succeeded() bool { return a.Outcome == timeline.Answered && !a.Failed() }

// Transient reports whether the failure calls for a pause and another try: a
// throttle that passes, a 5xx, or a dropped or refused connection.
func (a *Attempt) Transient() bool {
	return a.Signal.Kind == provider.Throttled || a.Signal.Kind == provider.ServerError || a.Unanswered()
}

// Unanswered reports whether the client saw its connection dropped or refused.
func (a *Attempt) Unanswered() bool {
	return a.Outcome == timeline.Dropped || a.Outcome == timeline.Refused
}

// Hopeless reports whether the same request is bound to fail again.
func (a *Attempt) Hopeless() bool {
	return a.Signal.Kind == provider.QuotaSpent || a.Signal.Kind == provider.Rejected
}

// Hinted reports whether the server said how long to wait.
func (a *Attempt) Hinted() bool { return a.Signal.Hint.Source != provider.NoHint }

// Deadline is when the wait that the server asked for is over.
func (a *Attempt) Deadline() timeline.Instant { return a.Answered.Add(a.Signal.Hint.Wait) }

// EarlyFor is how long before the deadline of an earlier attempt this one left.
func (a *Attempt) EarlyFor(earlier *Attempt) time.Duration {
	return max(earlier.Deadline().Sub(a.Sent), 0)
}

// Keep copies an attempt that was described into scratch space.
func (a *Attempt) Keep() *Attempt {
	kept := *a
	kept.Target = strings.Clone(a.Target)
	return &kept
}

// Path returns the target without its query.
func (a *Attempt) Path() string { return timeline.PathOf(a.Target) }

// URL returns the request's URL without its secrets.
func (a *Attempt) URL() string {
	scheme := "http://"
	if a.Secure {
		scheme = "https://"
	}
	return scheme + a.Host.Name + redact.Target(a.Target)
}

// StatesWait reports whether the response holds back later requests.
func (a *Attempt) StatesWait() bool { return a.Signal.Hint.Wait > 0 }

// CallerAtHost is the same for all that one caller sends to one host.
func (a *Attempt) CallerAtHost() uint64 { return Mix(a.Caller, a.Host.Digest) }

// CallerAndRequest is the same for all of one caller's identical requests.
func (a *Attempt) CallerAndRequest() uint64 { return Mix(a.Caller, a.Request) }

// ReusesConnectionOf reports whether the client had to read the earlier answer
// before it could send this request.
func (a *Attempt) ReusesConnectionOf(earlier *Attempt) bool {
	return a.Protocol == timeline.HTTP1 && a.Connection != 0 && a.Connection == earlier.Connection
}

// InTrouble is Failed without errors such as 404, on which no rule has a view.
func (a *Attempt) InTrouble() bool { return a.Failed() && a.Signal.Kind != provider.NotYet }
