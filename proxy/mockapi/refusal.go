package mockapi

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"retrylint/timeline"
)

// A Refusal is a failure to be written in place of an answer.
type Refusal struct {
	Kind Kind
	// Wait is the hint, or the time until the window resets. 0 gives no hint.
	Wait time.Duration
	// AsDate writes Retry-After as an HTTP-date.
	AsDate bool
	// Limit and Remaining describe the window.
	Limit, Remaining int
	// Now is the server's clock, for Date and for hints given as a time.
	Now time.Time
}

// A Kind is a class of refusal.
type Kind uint8

const (
	// RateLimited is a 429, or the API's own form of one.
	RateLimited Kind = iota
	// WindowSpent is a refusal with nothing remaining until a reset.
	WindowSpent
	// Unavailable is a 503 or 529.
	Unavailable
	// OutOfQuota is an error that waiting cannot fix.
	OutOfQuota
	// TooLarge is a 413, which is a throttle only with a Wait.
	TooLarge
	// BadGateway is a 502.
	BadGateway
	// Unauthorized is a 401, whatever the token.
	Unauthorized
	// BatchItemThrottled is a 200 that throttles the first item of a batch and
	// fails those that depend on it. Outside a batch it is RateLimited.
	BatchItemThrottled
)

func (r Refusal) hinted() bool {
	return r.Wait > 0 && r.Kind != OutOfQuota && r.Kind != BadGateway && r.Kind != Unauthorized
}

func (r Refusal) seconds() string { return wholeSeconds(r.Wait) }

// wholeSeconds rounds up, so that a client that obeys a wait is never early.
func wholeSeconds(wait time.Duration) string {
	return strconv.FormatInt(int64((wait+time.Second-1)/time.Second), 10)
}

func (r Refusal) milliseconds() string {
	return strconv.FormatInt((r.Wait + time.Millisecond - 1).Milliseconds(), 10)
}

// deadline is the end of the wait, rounded up to a second.
func (r Refusal) deadline() time.Time {
	return r.Now.Add(r.Wait + time.Second - 1).Truncate(time.Second).UTC()
}

func (r Refusal) retryAfter() string {
	if r.AsDate {
		return r.deadline().Format(http.TimeFormat)
	}
	return r.seconds()
}

// count sets a window's limit and remaining fields. The pattern has a %s for
// those words.
func (r Refusal) count(header http.Header, pattern, reset string) {
	header.Set(fmt.Sprintf(pattern, "limit"), strconv.Itoa(r.Limit))
	header.Set(fmt.Sprintf(pattern, "remaining"), strconv.Itoa(r.Remaining))
	header.Set(fmt.Sprintf(pattern, "reset"), reset)
}

// plain is the refusal in plain HTTP, without a body.
func (r Refusal) plain() Reply {
	reply := jsonReply(http.StatusTooManyRequests, "")
	switch r.Kind {
	case Unavailable:
		reply.Status = http.StatusServiceUnavailable
	case TooLarge:
		reply.Status = http.StatusRequestEntityTooLarge
	case BadGateway:
		reply.Status = http.StatusBadGateway
	case Unauthorized:
		reply.Status = http.StatusUnauthorized
	}
	if r.hinted() {
		reply.Header.Set("Retry-After", r.retryAfter())
	}
	return reply
}

// lacksDates is for an API whose Retry-After is documented as seconds.
func lacksDates(_ *timeline.Request, refusal Refusal) bool { return refusal.AsDate }

// lacksQuotaAndDates is for one that also has no refusal that waiting cannot fix.
func lacksQuotaAndDates(_ *timeline.Request, refusal Refusal) bool {
	return refusal.AsDate || refusal.Kind == OutOfQuota
}

// lacksQuotaAndHints is for one that never says how long to wait.
func lacksQuotaAndHints(_ *timeline.Request, refusal Refusal) bool {
	return refusal.hinted() || refusal.Kind == OutOfQuota
}

// hintsOnEvery429Alone is for one that says it with each throttle, and with nothing else.
func hintsOnEvery429Alone(request *timeline.Request, refusal Refusal) bool {
	throttles := refusal.Kind == RateLimited || refusal.Kind == WindowSpent || refusal.Kind == BatchItemThrottled
	return lacksQuotaAndDates(request, refusal) || throttles != refusal.hinted()
}
