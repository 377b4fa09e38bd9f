package provider

import (
	"net/http"
	"strings"
	"sync"
	"time"

	"retrylint/timeline"
)

// An answer is a response, or an error or batch item inside one, that needs a
// closer look.
type answer struct {
	request *timeline.Request
	bucket  string
	status  int
	fields  []field
	body    string
	json    jsonBody
	// bodyLost says that the input lacks a body that might have told more.
	bodyLost bool
	// inner is the failure that followed a 200, if that is what is being read.
	inner innerError
	clock clock
	// signal is its meaning so far.
	signal Signal
}

// answers are reused, since a storm would make one for every response.
var answers = sync.Pool{New: func() any { return new(answer) }}

const shortestQuotaWait = time.Minute

type field struct{ name, value string }

// blankAnswer returns one with no fields or body. The caller releases it.
func blankAnswer(exchange *timeline.Exchange, request *timeline.Request, bucket string, status int) *answer {
	a := answers.Get().(*answer)
	*a = answer{request: request, bucket: bucket, status: status, clock: clockOf(exchange), fields: a.fields[:0], json: a.json}
	a.setBody("")
	return a
}

func (a *answer) release() { answers.Put(a) }

func (a *answer) setBody(body string) {
	a.body = strings.TrimSpace(strings.TrimPrefix(body, byteOrderMark))
	a.json.reset(a.body)
}

func newAnswer(exchange *timeline.Exchange, inner innerError, bucket string) *answer {
	response := &exchange.Response
	a := blankAnswer(exchange, &exchange.Request, bucket, response.Status)
	a.inner, a.bodyLost = inner, response.Body.Missing && len(response.Body.Data) == 0
	for name, value := range response.Header.All() {
		a.fields = append(a.fields, field{name, value})
	}
	if inner.status == 0 {
		a.setBody(response.Body.Text())
		return a
	}
	a.status = inner.status
	a.setBody(inner.body)
	a.clock.startAt(exchange.Finished)
	return a
}

func (a *answer) lookup(name string) (value string, found bool) {
	for _, f := range a.fields {
		if f.name == name {
			return f.value, true
		}
	}
	return "", false
}

func (a *answer) field(name string) string {
	value, _ := a.lookup(name)
	return value
}

func (a *answer) has(name string) bool {
	_, found := a.lookup(name)
	return found
}

// read gives the answer its meaning: plain HTTP first, then the dialect's
// corrections, then the team's own. It releases the answer.
func (a *answer) read(api *API) Signal {
	defer a.release()
	d, signal := dialectOf(a), &a.signal
	*signal = Signal{Kind: a.plainKind(), Dialect: d.name, Scope: d.scope, InBody: a.inner.status != 0}
	asked, malformed := a.askedWait()
	signal.Hint = asked
	if d.refine != nil && a.status >= http.StatusBadRequest {
		d.refine(a, signal)
	}
	if a.status >= http.StatusBadRequest {
		readSpentQuota(a, signal)
	}
	if api != nil {
		api.refine(a, signal)
	}
	switch signal.Kind {
	case Throttled:
		signal.offer(a.windowHint(d.resets, false))
		if signal.Hint.Source == NoHint {
			signal.Hint = a.bodyHint()
		}
		signal.BadRetryAfter = malformed
	case QuotaSpent:
		// A short wait beside a spent quota is not when it comes back.
		if signal.Hint.Stated < shortestQuotaWait {
			signal.Hint = Hint{}
		}
	case Redirect, ServerError:
		signal.offer(a.windowHint(d.resets, false))
		signal.BadRetryAfter = malformed
	default:
		signal.Hint = a.windowHint(d.resets, signal.Kind == Success)
	}
	if signal.Hint.Source == NoHint && !signal.Kind.IsThrottle() {
		signal.Scope = ScopeUnknown
	}
	signal.Unconfirmed = signal.Unconfirmed || a.clock.assumedFor(signal.Hint)
	return *signal
}

// plainKind is what the status means when no dialect says otherwise.
func (a *answer) plainKind() Kind {
	switch status := a.status; {
	case isSuccess(status):
		return Success
	case status < http.StatusBadRequest:
		return Redirect
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable,
		status == http.StatusRequestEntityTooLarge && a.has("retry-after"):
		return Throttled
	case status >= http.StatusInternalServerError:
		return ServerError
	case isRejection(status) && !a.mayPass():
		return Rejected
	}
	return NotYet
}

func isSuccess(status int) bool {
	return status < http.StatusMultipleChoices || status == http.StatusNotModified
}

func isRejection(status int) bool {
	switch status {
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden,
		http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return true
	}
	return false
}

// mayPass reports whether a rejection shows any sign of being temporary, in
// which case repeating the request is no fault.
func (a *answer) mayPass() bool {
	if a.has("retry-after") || a.field("x-should-retry") == "true" || a.field(stripeShouldRetry) == "true" {
		return true
	}
	if a.status != http.StatusBadRequest && a.status != http.StatusForbidden {
		return false
	}
	// The first two are OAuth's device flow, which polls through 400s.
	return containsAny(strings.ToLower(a.body), "authorization_pending", "slow_down",
		"rate limit", "ratelimit", "rate_limit", "rate-limit", "throttl", "too many requests", "request limit")
}

// doubtRejection is for APIs that throttle with a 400 or 403, which only the
// body tells from a rejection.
func (a *answer) doubtRejection(signal *Signal) {
	if a.bodyLost && (a.status == http.StatusBadRequest || a.status == http.StatusForbidden) {
		signal.Kind = NotYet
	}
}
