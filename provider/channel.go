package provider

import (
	"net/http"
	"strings"

	"retrylint/timeline"
)

// A Channel is the kind of traffic that a request belongs to. The
// specifications of all but Call have the client try again without limit.
type Channel uint8

const (
	// Call is one question and its answer.
	Call Channel = iota
	// Stream opens an event stream or a WebSocket.
	Stream
	// Watch waits for changes, and is sent again when it ends.
	Watch
	// Telemetry ships a batch of traces, metrics or logs.
	Telemetry
)

// ChannelOf reads the channel from a request's head. A model's streamed answer
// is a Call, since it ends.
func ChannelOf(request *timeline.Request) Channel {
	switch {
	case isWebSocket(request), request.Header.Has("last-event-id"),
		request.Method == http.MethodGet && IsEventStream(request.Header.Get("accept")):
		return Stream
	case isTelemetry(request):
		return Telemetry
	case isWatch(request):
		return Watch
	}
	return Call
}

func isWebSocket(request *timeline.Request) bool {
	return strings.EqualFold(request.Header.Get("upgrade"), "websocket") || request.Header.Has("sec-websocket-version")
}

// isWatch knows Kubernetes, etcd, Consul, Envoy, CouchDB, Matrix and Telegram.
func isWatch(request *timeline.Request) bool {
	path := request.Path()
	isOn := func(value string) bool { return equalsAnyFold(value, "true", "1") }
	switch lastSegment(path) {
	case "Watch", "StreamAggregatedResources", "DeltaAggregatedResources":
		return IsGRPC(request)
	case "_changes":
		return paramsOf(request.Query()).any("feed", func(feed string) bool { return feed != "normal" })
	case "sync":
		return strings.HasPrefix(path, "/_matrix/")
	}
	if method, isTelegram := telegramMethod(request); isTelegram {
		return strings.EqualFold(method, "getUpdates")
	}
	// Few queries could name either, and the rest need not be taken apart.
	if request.Method != http.MethodGet || !strings.ContainsAny(request.Query(), "wW%") {
		return path == "/v3/watch"
	}
	query := paramsOf(request.Query())
	return path == "/v3/watch" || query.any("watch", isOn) || strings.HasPrefix(path, "/v1/") && query.has("index") && query.has("wait")
}
