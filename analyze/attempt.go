package analyze

import (
	"strings"
	"time"

	"retrylint/provider"
	"retrylint/sdk"
	"retrylint/timeline"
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

	protocol   timeline.Protocol
	secure     bool
	connection uint64
	// endpointKey identifies the endpoint even when the summary has no room for it.
	endpointKey uint64
	endpoint    *endpointTally
	site        *site
	target      string
	origin      timeline.Origin
	code        *timeline.CodeLocation

	// During is an earlier response whose stated wait covered this request's
	// limit when it was sent: a throttle, a spent limit or a redirect.
	During *Attempt
	// SameLimit says that the two requests are known to share that limit.
	SameLimit bool
	// lastSignedIn is when a request with a credential last went to the host.
	lastSignedIn timeline.Instant
	// busy says that the client had other requests to the host in flight.
	busy bool
	// announced has a bit for each rule already shown live for this call.
	announced uint32
	// blamed is the finding that gathers the requests sent during this wait.
	blamed *Finding
}

// Facts are what the analysis takes from headers and bodies. A saved HAR
// carries them in place of those.
type Facts struct {
	Signal *provider.Signal
	SDK    *sdk.SDK
	// Batch is set on a batch and on each of its items.
	Batch *Batch

	// caller is the address and the identity behind the credential.
	caller uint64
	// Credential differs when a token was refreshed.
	Credential uint64
	// route is the method, host and target; request adds the body to it.
	route, request uint64
	// resource is the host and path.
	resource uint64
	bucket   uint64
	// location is the resource that a redirect names.
	location uint64
	callID   uint64
	// IdempotencyKey is a digest of the key, or 0 without one.
	IdempotencyKey uint64
	bodySize       uint32

	// Retries is the SDK's count of earlier attempts, if Counted.
	Retries uint16
	Counted bool
	Body    BodyState
	Effect  provider.Effect
	IsItem  bool
}

// A BodyState says what is known of a request's body.
type BodyState uint8

// The states of a body.
const (
	NoBody BodyState = iota
	RecordedBody
	UnrecordedBody
)

// A Batch is the requests that travelled in one exchange.
type Batch struct {
	items []item
}

type item struct {
	Facts
	method, target string
	status         int
}

// RepeatedWrites counts the writes of the batch that had already succeeded in
// an earlier one.
func (b *Batch) RepeatedWrites(earlier *Batch) int {
	repeated := 0
	for _, done := range earlier.items {
		if done.Effect != provider.Writes || done.Signal.Kind != provider.Success {
			continue
		}
		for _, again := range b.items {
			if again.request == done.request {
				repeated++
				break
			}
		}
	}
	return repeated
}

// LongestHint returns the longest wait that any item was given.
func (b *Batch) LongestHint() (longest time.Duration) {
	for _, it := range b.items {
		longest = max(longest, it.Signal.Hint.Stated)
	}
	return longest
}

// Failed reports whether the client has reason to try again.
func (a *Attempt) Failed() bool {
	if a.Outcome != timeline.Answered {
		return a.Outcome == timeline.Dropped
	}
	return a.Signal.Kind != provider.Success && a.Signal.Kind != provider.Redirect
}

// Succeeded reports whether the attempt ended its call well.
func (a *Attempt) Succeeded() bool { return a.Outcome == timeline.Answered && !a.Failed() }

// Transient reports whether the failure calls for a pause and another try: a
// throttle that passes, a 5xx or a dropped connection.
func (a *Attempt) Transient() bool {
	return a.Signal.Kind == provider.Throttled || a.Signal.Kind == provider.ServerError || a.Outcome == timeline.Dropped
}

// hopeless reports whether the same request is bound to fail again.
func (a *Attempt) hopeless() bool {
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

// keep copies an attempt that was described into scratch space.
func (a *Attempt) keep() *Attempt {
	kept := *a
	kept.target = strings.Clone(a.target)
	return &kept
}

func (a *Attempt) path() string {
	path, _, _ := strings.Cut(a.target, "?")
	return path
}
