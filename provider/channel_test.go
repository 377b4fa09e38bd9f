package provider

import "testing"

func TestChannelOf(t *testing.T) {
	for text, want := range map[string]Channel{
		"GET a.test/items?watch=false":                                           Call,
		"POST a.test/v1/chat/completions|Accept: text/event-stream":              Call,
		`POST a.test/v1/logs||{"line":"x"}`:                                      Call,
		"POST a.test/api/write":                                                  Call,
		"GET a.test/events|Accept: text/event-stream":                            Stream,
		"GET a.test/socket|Upgrade: WebSocket":                                   Stream,
		"GET a.test/api/v1/pods?watch=1":                                         Watch,
		"GET a.test/v1/kv/k?index=7&wait=5m":                                     Watch,
		"POST api.telegram.org/bot1:k/getUpdates":                                Watch,
		"POST a.test/etcdserverpb.Watch/Watch|Content-Type: application/grpc":    Watch,
		"POST a.test/v1/traces|Content-Type: application/x-protobuf":             Telemetry,
		`POST a.test/otlp/v1/logs||{"resourceLogs":[]}`:                          Telemetry,
		"POST a.test/opentelemetry.proto.collector.trace.v1.TraceService/Export": Telemetry,
		"POST a.test/api/v1/write|User-Agent: Prometheus/3.5.0":                  Telemetry,
		"POST a.test/in|X-Prometheus-Remote-Write-Version: 0.1.0":                Telemetry,
	} {
		if got := ChannelOf(requestOf(text)); got != want {
			t.Errorf("%s: got %d, want %d", text, got, want)
		}
	}
}
