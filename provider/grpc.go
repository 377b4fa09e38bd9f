package provider

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"retrylint/timeline"
)

// The fields that end a gRPC call.
const (
	GRPCStatusField   = "grpc-status"
	GRPCPushbackField = "grpc-retry-pushback-ms"
	GRPCDetailsField  = "grpc-status-details-bin"
)

// The way to a delay through google.rpc.Status, Any, RetryInfo and Duration.
const (
	StatusDetails   = 3
	AnyTypeURL      = 1
	AnyValue        = 2
	RetryInfoType   = "/google.rpc.RetryInfo"
	RetryInfoDelay  = 1
	DurationSeconds = 1
	DurationNanos   = 2
)

var grpc = dialect{
	name:   "gRPC",
	source: "grpc/proposal A6; grpc-go 1.86.0",
	shape:  func(a *answer) bool { return a.inner.grpc.Has(GRPCStatusField) },
	scope:  ScopeResource,
	refine: refineGRPC,
}

// IsGRPC reports whether the request is a call in gRPC or gRPC-Web.
func IsGRPC(request *timeline.Request) bool { return isGRPC(request.Header.Get("content-type")) }

func isGRPC(contentType string) bool { return strings.HasPrefix(contentType, "application/grpc") }

// IsGRPCWeb reports whether a content type is that of gRPC-Web, in either form.
func IsGRPCWeb(contentType string) bool {
	return strings.HasPrefix(contentType, "application/grpc-web")
}

// grpcError finds a call's status: in the trailers, in the head of a
// trailers-only reply, or at the end of a gRPC-Web body.
func grpcError(response *timeline.Response, contentType string) innerError {
	fields := response.Trailer
	if !fields.Has(GRPCStatusField) {
		fields = response.Header
	}
	if IsGRPCWeb(contentType) && !fields.Has(GRPCStatusField) {
		fields = webTrailers(response.Body.Data, IsGRPCWebText(contentType))
	}
	code := fields.Get(GRPCStatusField)
	if code == "" || code == "0" {
		return innerError{}
	}
	return innerError{status: grpcHTTPStatus(code), grpc: fields}
}

// grpcHTTPStatus is the status that calls for the same reaction as a gRPC code.
func grpcHTTPStatus(code string) int {
	switch code {
	case "8": // RESOURCE_EXHAUSTED
		return http.StatusTooManyRequests
	case "14": // UNAVAILABLE
		return http.StatusServiceUnavailable
	case "3", "7", "16": // INVALID_ARGUMENT, PERMISSION_DENIED, UNAUTHENTICATED
		return http.StatusBadRequest
	case "2", "4", "13", "15": // UNKNOWN, DEADLINE_EXCEEDED, INTERNAL, DATA_LOSS
		return http.StatusInternalServerError
	}
	return http.StatusConflict
}

func refineGRPC(a *answer, signal *Signal) {
	fields := a.inner.grpc
	switch {
	case a.status == http.StatusServiceUnavailable:
		signal.Reason = "UNAVAILABLE"
	case a.status != http.StatusTooManyRequests:
	case containsAny(fields.Get("grpc-message"), "larger than max", "larger%20than%20max", "exceeds maximum size"):
		// The code also serves for a message over the size limit.
		signal.Kind, signal.Reason = Rejected, "message too large"
	default:
		signal.Reason = "RESOURCE_EXHAUSTED"
	}
	if pushback, found := fields.Lookup(GRPCPushbackField); found {
		if ms, err := strconv.ParseInt(pushback, 10, 32); err != nil || ms < 0 {
			signal.stop("told not to retry", ScopeResource)
		} else {
			signal.Kind = Throttled
			signal.Hint = waitHint(WaitField, time.Duration(ms)*time.Millisecond, GRPCPushbackField+": "+shown(pushback))
		}
	} else if wait, found := retryInfo(fields.Get(GRPCDetailsField)); found {
		signal.Kind, signal.Hint = Throttled, waitHint(WaitField, wait, "RetryInfo: "+wait.String())
	}
}

// retryInfo finds the delay among the details of a google.rpc.Status.
func retryInfo(encoded string) (wait time.Duration, found bool) {
	status, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if err != nil {
		return 0, false
	}
	for _, detail := range protoFields(status, StatusDetails) {
		if !bytes.HasSuffix(protoField(detail, AnyTypeURL), []byte(RetryInfoType)) {
			continue
		}
		delay := protoField(protoField(detail, AnyValue), RetryInfoDelay)
		s, _ := protowire.ConsumeVarint(protoField(delay, DurationSeconds))
		ns, _ := protowire.ConsumeVarint(protoField(delay, DurationNanos))
		return scale(float64(s)+float64(ns)/1e9, time.Second), delay != nil && int64(s) >= 0 && int64(ns) >= 0
	}
	return 0, false
}

// protoFields returns the contents of each field of a message with this number.
func protoFields(message []byte, want protowire.Number) (values [][]byte) {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			break
		}
		if number == want {
			_, _, tagSize := protowire.ConsumeTag(message)
			value := message[tagSize:size]
			if kind == protowire.BytesType {
				value, _ = protowire.ConsumeBytes(value)
			}
			values = append(values, value)
		}
		message = message[size:]
	}
	return values
}

func protoField(message []byte, number protowire.Number) []byte {
	if values := protoFields(message, number); len(values) > 0 {
		return values[len(values)-1]
	}
	return nil
}
