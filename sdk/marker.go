package sdk

import (
	"strconv"
	"strings"
)

// Markers are what a request's headers say about its place in a call.
type Markers struct {
	// Retries counts the earlier attempts, if Counted.
	Retries int
	Counted bool
	// CallID is the same on every attempt of one call, and on no other.
	CallID string
	// IdempotencyKey lets the server recognise a repeat.
	IdempotencyKey string
	// Client is what shows which library sent the request.
	Client Clues
}

// Read takes in one request header, by its lower-case name.
func (m *Markers) Read(name, value string) {
	switch name {
	case "x-stainless-retry-count":
		m.count(value, 0)
		m.Client.Stainless = true
	case "retry-attempt", "grpc-previous-rpc-attempts":
		m.count(value, 0)
	case "amz-sdk-request":
		m.count(after(value, "attempt="), 1)
	case "amz-sdk-invocation-id":
		m.CallID = value
	case "x-goog-api-client":
		m.CallID = after(value, "gccl-invocation-id/")
		m.count(after(value, "gccl-attempt-count/"), 1)
		if strings.Contains(value, "gl-python/") {
			m.Client.Discovery = after(value, "gdcl/")
		}
	case "idempotency-key", "x-idempotency-key", "paypal-request-id", "repeatability-request-id", "i-twilio-idempotency-token":
		m.IdempotencyKey = value
	}
}

func (m *Markers) count(value string, first int) {
	if n, err := strconv.Atoi(value); err == nil && n >= first {
		m.Retries, m.Counted = n-first, true
	}
}

// after returns the token that follows a label in a list.
func after(list, label string) string {
	_, rest, _ := strings.Cut(list, label)
	if end := strings.IndexAny(rest, "; ,"); end >= 0 {
		return rest[:end]
	}
	return rest
}
