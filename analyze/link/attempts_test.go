package link

import (
	"net/http"
	"testing"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/sdk"
	"retrylint/timeline"
)

// A trait changes an attempt, which otherwise succeeds in 10 ms.
type trait func(*attempt.Attempt)

func at(seconds float64) timeline.Instant { return timeline.Instant(time.Hour).Add(span(seconds)) }

func span(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

func sent(seconds float64, traits ...trait) *attempt.Attempt {
	a := &attempt.Attempt{
		Issued: at(seconds), Sent: at(seconds), Answered: at(seconds + 0.01), Status: http.StatusOK, Outcome: timeline.Answered,
		Protocol: timeline.HTTP1, Host: &attempt.Host{}, Place: &attempt.Place{}, Target: "/a",
	}
	a.Signal, a.SDK, a.Effect = &provider.Signal{Kind: provider.Success}, &sdk.SDK{}, provider.Reads
	for _, change := range traits {
		change(a)
	}
	return a
}

func answer(status int16, kind provider.Kind) trait {
	return func(a *attempt.Attempt) { a.Status, a.Signal.Kind = status, kind }
}

var (
	fails    = answer(http.StatusInternalServerError, provider.ServerError)
	rejected = answer(http.StatusBadRequest, provider.Rejected)
)

func waits(seconds float64) trait {
	return func(a *attempt.Attempt) {
		answer(http.StatusTooManyRequests, provider.Throttled)(a)
		a.Signal.Hint = provider.Hint{Source: provider.RetryAfterSeconds, Wait: span(seconds), Stated: span(seconds)}
	}
}

func takes(seconds float64) trait {
	return func(a *attempt.Attempt) { a.Answered = a.Sent.Add(span(seconds)) }
}

func counted(retries uint16) trait {
	return func(a *attempt.Attempt) { a.Counted, a.Retries = true, retries }
}

func with(effect provider.Effect) trait { return func(a *attempt.Attempt) { a.Effect = effect } }
func on(connection uint64) trait        { return func(a *attempt.Attempt) { a.Connection = connection } }
func signed(credential uint64) trait {
	return func(a *attempt.Attempt) { a.Caller, a.Credential = credential, credential }
}

func body(state attempt.BodyState, size uint32) trait {
	return func(a *attempt.Attempt) { a.Body, a.BodySize, a.Request = state, size, uint64(state)<<32|uint64(size) }
}

func dropped(a *attempt.Attempt) { a.Outcome = timeline.Dropped }
func lost(a *attempt.Attempt)    { a.Outcome = timeline.Lost }

func arrived(attempts ...*attempt.Attempt) []arrival { return arrivalsOf(nil, attempts, nil) }

func linkerOf(attempts ...*attempt.Attempt) *Linker {
	l := New(Options{
		Tolerance: func(*attempt.Attempt) time.Duration { return attempt.DefaultTolerance },
		MayHide:   func(_, _ *attempt.Attempt) bool { return false },
	})
	for _, a := range attempts {
		l.Add(a)
	}
	return l
}

// closed returns what the linker hands over at the end, one batch at a time.
func closed(l *Linker) (batches [][]*Incident) {
	l.Close(timeline.Forever, func(incidents []*Incident) {
		if len(incidents) > 0 {
			batches = append(batches, incidents)
		}
	})
	return batches
}

func callOf(attempts ...*attempt.Attempt) *Call {
	call := newCall(attempts[0])
	for _, a := range attempts[1:] {
		call.extend(a, Inferred, attempt.DefaultTolerance)
	}
	return call
}

// want fails a test unless a value is as it should be.
func want[T comparable](t *testing.T, what string, got, expected T) {
	t.Helper()
	if got != expected {
		t.Errorf("%s: got %v, want %v", what, got, expected)
	}
}
