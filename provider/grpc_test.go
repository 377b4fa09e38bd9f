package provider

import (
	"encoding/base64"
	"strings"
	"testing"

	"retrylint/timeline"
)

const (
	grpcCall = "POST a.test/p.S/M|Content-Type: application/grpc"
	// retryInfoDetails has a detail of another type, then a RetryInfo of 2.5 s.
	retryInfoDetails = "CAgaCwoDeC95EgQKAggJGjYKKHR5cGUuZ29vZ2xlYXBpcy5jb20vZ29vZ2xlLnJwYy5SZXRyeUluZm8SCgoICAIQgMq17gE"
)

func TestGRPC(t *testing.T) {
	const head = "200|Content-Type: application/grpc+proto|grpc-status: "
	const frame = "\x80\x00\x00\x00\x10grpc-status: 8\r\n"
	message := "\x00\x00\x00\x27\x11" + strings.Repeat("\x80", 10001)
	text := base64.StdEncoding.EncodeToString([]byte(message+"x")) + base64.StdEncoding.EncodeToString([]byte(frame))
	rows := []reading{
		{name: "exhausted", response: head + "8", kind: Throttled},
		{name: "unavailable", response: head + "14", kind: Throttled},
		{name: "pushback", response: head + "14|grpc-retry-pushback-ms: 750", kind: Throttled, source: WaitField, wait: 750 * milli},
		{name: "negative pushback", response: head + "14|grpc-retry-pushback-ms: -1", kind: QuotaSpent},
		{name: "RetryInfo", response: head + "8|grpc-status-details-bin: " + retryInfoDetails, kind: Throttled, source: WaitField, wait: 2500 * milli},
		{name: "too large", response: head + "8|grpc-message: received message larger than max (5 vs. 4)", kind: Rejected},
		{name: "invalid argument", response: head + "3", kind: Rejected},
		{name: "not found", response: head + "5", kind: NotYet},
		{name: "internal", response: head + "13", kind: ServerError},
		{name: "web", response: "200|Content-Type: application/grpc-web+proto||" + message + frame, kind: Throttled},
		{name: "web text", response: "200|Content-Type: application/grpc-web-text||" + text, kind: Throttled},
	}
	for i := range rows {
		rows[i].request, rows[i].inBody = grpcCall, true
		if rows[i].kind.IsThrottle() {
			rows[i].scope = ScopeResource
		}
	}
	checkReadings(t, NewSet(), "gRPC", rows)
}

func TestGRPCTrailers(t *testing.T) {
	for status, want := range map[string]Kind{"0": Success, "8": Throttled} {
		exchange := exchangeOf(NewSet(), grpcCall, "200|Content-Type: application/grpc||message")
		exchange.Response.Trailer = timeline.NewHeader("grpc-status", status)
		if got := NewSet().Read(exchange).Signal.Kind; got != want || len(exchange.Response.Body.Data) == 0 {
			t.Errorf("status %s: kind %d, want %d; kept %q", status, got, want, exchange.Response.Body.Data)
		}
	}
}
