package provider

import (
	"net/http"
	"strings"

	"retrylint/timeline"
)

var otlp = dialect{
	name:   "OTLP",
	source: "open-telemetry/opentelemetry-proto, docs/specification.md; exporters for Python 1.40.0 and JS 0.223.3",
	shape:  func(a *answer) bool { return isOTLP(a.request) },
	scope:  ScopeResource,
	refine: func(a *answer, signal *Signal) {
		if !grpc.shape(a) {
			return
		}
		refineGRPC(a, signal)
		// A server that expects to recover says so with RetryInfo.
		if a.status == http.StatusTooManyRequests && signal.Kind == Throttled && signal.Hint.Source == NoHint {
			signal.Kind, signal.Reason = Rejected, "RESOURCE_EXHAUSTED without RetryInfo"
		}
	},
}

var remoteWrite = dialect{
	name:   "Prometheus remote write",
	source: "prometheus.io, remote write specification",
	shape:  func(a *answer) bool { return isRemoteWrite(a.request) },
	scope:  ScopeResource,
}

// isTelemetry recognises the protocols whose senders must resend after a
// failure, and whose receivers expect duplicates.
func isTelemetry(request *timeline.Request) bool {
	return isOTLP(request) || isRemoteWrite(request) ||
		request.Method == http.MethodPost && strings.HasSuffix(request.Path(), "/loki/api/v1/push")
}

func isOTLP(request *timeline.Request) bool {
	if request.Method != http.MethodPost {
		return false
	}
	path := request.Path()
	switch lastSegment(path) {
	case "Export":
		return strings.HasPrefix(path, "/opentelemetry.proto.collector.")
	case "traces", "metrics", "logs", "profiles":
		// Other APIs have a /v1/logs too.
		start := bodyText(request)
		return containsAny(path, "/v1/", "/v1development/") && (HasProtobuf(request) ||
			containsAny(strings.ToLower(request.Header.Get("user-agent")), "otlp", "opentelemetry") ||
			containsAny(start[:min(len(start), 64)], `"resourceSpans"`, `"resourceMetrics"`, `"resourceLogs"`))
	}
	return false
}

func isRemoteWrite(request *timeline.Request) bool {
	if request.Method != http.MethodPost {
		return false
	}
	path := request.Path()
	switch lastSegment(path) {
	case "write", "push", "receive", "remote_write":
		if request.Header.Get("content-encoding") == "snappy" || strings.Contains(path, "/v1/") && HasProtobuf(request) ||
			strings.HasPrefix(request.Header.Get("user-agent"), "Prometheus/") {
			return true
		}
	}
	return request.Header.Has("x-prometheus-remote-write-version")
}

// HasProtobuf reports whether a request's body is one Protocol Buffers message.
func HasProtobuf(request *timeline.Request) bool {
	return strings.HasPrefix(request.Header.Get("content-type"), "application/x-protobuf")
}
