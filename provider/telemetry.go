package provider

import (
	"net/http"
	"strings"

	"retrylint/timeline"
)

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
		return containsAny(path, "/v1/", "/v1development/") && (strings.HasPrefix(request.Header.Get("content-type"), "application/x-protobuf") ||
			containsAny(strings.ToLower(request.Header.Get("user-agent")), "otlp", "opentelemetry") ||
			containsAny(start[:min(len(start), 64)], `"resourceSpans"`, `"resourceMetrics"`, `"resourceLogs"`))
	}
	return false
}

func isRemoteWrite(request *timeline.Request) bool {
	if request.Method != http.MethodPost {
		return false
	}
	return request.Header.Has("x-prometheus-remote-write-version") ||
		equalsAnyFold(lastSegment(request.Path()), "write", "push", "receive", "remote_write") &&
			(request.Header.Get("content-encoding") == "snappy" || strings.HasPrefix(request.Header.Get("user-agent"), "Prometheus/"))
}
