// Package provider knows the dialects in which APIs say "slow down". It reads
// a response as a Signal, and knows nothing of retries.
package provider

import (
	"time"

	"retrylint/timeline"
)

// A Reading is what an exchange means in its API's dialect.
type Reading struct {
	Signal Signal
	// Bucket names the limit that the request draws on within its host, such
	// as a GitHub resource or a model. It is "" where the API has no such part
	// or the request does not show it. It is compared, never printed.
	Bucket string
	// Effect says what repeating the request would do.
	Effect Effect
	// Items are the requests inside a batch, each with its own signal.
	Items []Item
	// Unread is set if a part that may hide a throttle could not be read.
	Unread Unread
}

// Unread says why a part of an exchange went unread.
type Unread struct {
	Kind   timeline.NoteKind
	Detail string
}

// An Effect is what a request does to the server.
type Effect uint8

const (
	// Reads changes nothing: GET, HEAD, OPTIONS, a GraphQL query, an all-GET
	// batch, a search.
	Reads Effect = iota
	// SignsIn asks for a token.
	SignsIn
	// Repeatable may cost or change something, but a repeat is expected or
	// harmless: PUT, DELETE, LLM inference, AWS RPC.
	Repeatable
	// Opaque is a call that may or may not write, such as a gRPC method.
	Opaque
	// Writes may take effect twice if sent twice.
	Writes
)

// An Item is one request of a batch.
type Item struct {
	Method string
	// Target is the path and query on the batch's host, as a request outside
	// the batch would spell them.
	Target string
	Body   []byte
	// Status is 0 if the batch's response has no answer for the item.
	Status int
	Signal Signal
	Bucket string
	Effect Effect
}

// A Signal is what a response tells the client to do next.
type Signal struct {
	Kind Kind
	// Scope is how far a Throttled, QuotaSpent or exhausted limit reaches.
	Scope Scope
	// InBody says that the error came in a body or trailer after a 200, so
	// time runs from Exchange.Finished.
	InBody bool
	// Unconfirmed says that the reading rests on a fact with no primary source.
	Unconfirmed bool
	// Dialect is the API's name for people, such as "GitHub", or "" if unknown.
	Dialect string
	// Reason is our own few words for the case, such as "secondary rate
	// limit". It never holds captured text.
	Reason string
	// Hint is the wait asked for; on a Redirect, the wait before following. On
	// any response it may be the reset of a limit of which nothing remains.
	Hint Hint
	// BadRetryAfter is a Retry-After value that RFC 9110 does not allow, on a
	// response where the field has a meaning.
	BadRetryAfter string
}

// A Kind is a class of response.
type Kind uint8

const (
	// Success is any answer that ends a call well, 304 included.
	Success Kind = iota
	// Redirect sends the client elsewhere.
	Redirect
	// Throttled says "wait", in any dialect.
	Throttled
	// QuotaSpent says "stop": waiting cannot fix it.
	QuotaSpent
	// ServerError is a 5xx, or its like, that is no throttle.
	ServerError
	// Rejected is an error that the same request will meet again: 400, 401, a
	// permission 403, 413 without a hint, 422.
	Rejected
	// NotYet is any other error, which may pass by itself: 404, 408, 409,
	// OAuth's authorization_pending, a batch item whose dependency failed.
	NotYet
	// NoAnswer is an exchange without a response.
	NoAnswer
)

// IsThrottle reports whether the kind says "wait" or "stop".
func (k Kind) IsThrottle() bool { return k == Throttled || k == QuotaSpent }

// A Scope says which other requests of the same caller and host share a limit.
type Scope uint8

const (
	// ScopeUnknown means that the API does not say.
	ScopeUnknown Scope = iota
	// ScopeHost is every request.
	ScopeHost
	// ScopeBucket is the requests with the same, non-empty Bucket.
	ScopeBucket
	// ScopeEndpoint is the requests with the same method and path template.
	ScopeEndpoint
	// ScopeResource is the requests with the same path.
	ScopeResource
)

// A Hint is a wait that the server asked for.
type Hint struct {
	Source HintSource
	// Wait is the least wait from the response's arrival, with every doubt
	// about clocks settled for the client. It is never negative.
	Wait time.Duration
	// Stated is the wait as the server meant it, for messages.
	Stated time.Duration
	// Skew is how far the server's clock is ahead of the capture's, for a hint
	// given as a time. It is 0 when the two agree within the grain of Date.
	Skew time.Duration
	// Text shows the hint as it was sent, such as "Retry-After: 2". Only a
	// value that parsed as a wait gets into it.
	Text string
}

// IsReset reports whether the hint comes from a counter at zero.
func (h Hint) IsReset() bool {
	return h.Source == ResetHeader || h.Source == GuessedReset || h.Source == BucketFull
}

// A HintSource is the form that a hint took.
type HintSource uint8

const (
	// NoHint means that no wait was asked for.
	NoHint HintSource = iota
	// RetryAfterSeconds is Retry-After with a number.
	RetryAfterSeconds
	// RetryAfterDate is Retry-After with an HTTP-date.
	RetryAfterDate
	// WaitField is another explicit wait: retry-after-ms, gRPC pushback,
	// RetryInfo, a field of the body.
	WaitField
	// ResetHeader is a known API's reset time, at remaining 0.
	ResetHeader
	// GuessedReset is an unknown API's reset header, at remaining 0.
	GuessedReset
	// BucketFull is when a refilling bucket is full again. It is no least
	// wait, and appears only on a Success with nothing remaining.
	BucketFull
	// Documented is a wait that the API's documentation sets for this case.
	Documented
	// Prose is a wait stated only in an error's message, or in a field of its
	// body that no known API documents.
	Prose
)
