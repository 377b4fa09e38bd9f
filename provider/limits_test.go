package provider

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestLimitsThatPassAndLimitsThatDoNot(t *testing.T) {
	const (
		otlpCall   = "POST a.test/opentelemetry.proto.collector.logs.v1.LogsService/Export|Content-Type: application/grpc"
		grpcHead   = "200|Content-Type: application/grpc|grpc-status: "
		overQuota  = "400|x-amzn-errortype: ServiceQuotaExceededException"
		usageLimit = `429||{"error":{"type":"usage_limit_reached"`
		codex      = "POST a.test/codex/responses"
	)
	for dialect, rows := range map[string][]reading{
		"OTLP": {
			{name: "final", request: otlpCall, response: grpcHead + "8", kind: Rejected, inBody: true},
			{name: "recoverable", request: otlpCall, response: grpcHead + "8|grpc-status-details-bin: " + retryInfoDetails,
				kind: Throttled, scope: ScopeResource, source: WaitField, wait: 2500 * milli, inBody: true},
			{name: "unavailable", request: otlpCall, response: grpcHead + "14", kind: Throttled, scope: ScopeResource, inBody: true},
			{name: "HTTP", request: "POST a.test/v1/traces|Content-Type: application/x-protobuf", response: "429", kind: Throttled, scope: ScopeResource},
		},
		"Salesforce": {
			{name: "concurrent", request: "GET a.test/q", response: `403||[{"message":"ConcurrentRequests","errorCode":"REQUEST_LIMIT_EXCEEDED"}]`,
				kind: Throttled, scope: ScopeEndpoint},
			{name: "daily", request: "GET a.test/q", response: `403||[{"message":"TotalRequests Limit exceeded.","errorCode":"REQUEST_LIMIT_EXCEEDED"}]`,
				kind: QuotaSpent, scope: ScopeHost},
			{name: "forbidden", request: "GET x.my.salesforce.com/q", response: `403||[{"errorCode":"API_DISABLED_FOR_ORG"}]`, kind: Rejected},
		},
		"Meta": {
			{name: "business", request: "GET a.test/v21.0/act_1", response: `400||{"error":{"type":"OAuthException","code":80004}}`, kind: Throttled, scope: ScopeResource},
			{name: "app", request: "GET graph.facebook.com/me", response: `403||{"error":{"code":4}}`, kind: Throttled, scope: ScopeResource},
			{name: "token", request: "GET graph.facebook.com/me", response: `400||{"error":{"code":190}}`, kind: Rejected},
		},
		"HubSpot": {
			{name: "daily", request: "GET api.hubapi.com/c", response: `429||{"policyName":"DAILY"}`, kind: QuotaSpent, scope: ScopeHost},
			{name: "burst", request: "GET api.hubapi.com/c", response: `429||{"policyName":"TEN_SECONDLY_ROLLING"}`, kind: Throttled, scope: ScopeEndpoint},
		},
		"X": {
			{name: "daily", request: "POST api.x.com/2/tweets", response: "429|" + dateNow + "|x-rate-limit-remaining: 9|x-rate-limit-reset: 1798891260" +
				"|x-user-limit-24hour-remaining: 0|x-user-limit-24hour-reset: 1798894801", kind: Throttled, scope: ScopeEndpoint, source: ResetHeader, wait: time.Hour},
			{name: "monthly", request: "GET api.x.com/2/tweets", response: `429||{"title":"UsageCapExceeded"}`, kind: QuotaSpent, scope: ScopeEndpoint},
		},
		"AWS": {
			{name: "Bedrock", request: "POST bedrock-runtime.us-east-1.amazonaws.com/model/m/invoke", response: overQuota, kind: Throttled, scope: ScopeBucket},
			{name: "too many resources", request: "POST eks.us-east-1.amazonaws.com/clusters", response: overQuota, kind: Rejected},
		},
		"Gemini": {
			{name: "credits", request: "POST a.test/models/g:generateContent", response: `402||{"error":{"code":402,"status":"RESOURCE_EXHAUSTED"}}`,
				kind: QuotaSpent, scope: ScopeHost},
			{name: "daily", request: "POST a.test/v1beta/interactions", response: `429||{"error":{"code":"quota_exceeded"}}`, kind: QuotaSpent, scope: ScopeBucket},
			{name: "minute", request: "POST generativelanguage.googleapis.com/v1beta/interactions", response: `429||{"error":{"code":"rate_limit_exceeded"}}`,
				kind: Throttled, scope: ScopeBucket},
		},
		"Google": {
			{name: "BigQuery", request: "POST bigquery.googleapis.com/jobs", response: `400||{"error":{"code":400,"errors":[{"reason":"jobRateLimitExceeded"}]}}`,
				kind: Throttled, scope: ScopeEndpoint},
		},
		"GitHub": {
			{name: "too quickly", request: "POST api.github.com/graphql", response: `200||{"errors":[{"type":"UNPROCESSABLE","message":"was submitted too quickly"}]}`,
				kind: Throttled, scope: ScopeEndpoint, inBody: true},
		},
		"OpenAI": {
			{name: "usage limit", request: codex, response: usageLimit + `}}`, kind: QuotaSpent, scope: ScopeHost},
			{name: "with its end", request: codex, response: usageLimit + `,"resets_in_seconds":7200}}`, kind: QuotaSpent, scope: ScopeHost, source: WaitField, wait: 2 * time.Hour},
			{name: "nearly over", request: codex, response: usageLimit + `,"resets_in_seconds":12}}`, kind: Throttled, scope: ScopeHost, source: WaitField, wait: 12 * second},
		},
	} {
		t.Run(dialect, func(t *testing.T) { checkReadings(t, NewSet(), dialect, rows) })
	}
}

func TestWaitsInABody(t *testing.T) {
	for body, want := range map[string]time.Duration{
		`{"message":"Output limit reached; retry after 2s"}`:                    2 * second,
		`{"detail":"Request was throttled. Expected available in 58 seconds."}`: 58 * second,
		"Try again in 1m30.5s.":            90500 * milli,
		"try again in 120ms":               120 * milli,
		"Try again in about 162 min.":      161 * time.Minute,
		`{"parameters":{"retry_after":7}}`: 7 * second,
		`{"retry_after_ms":1500}`:          1500 * milli,
		`{"retry_after":1500}`:             0,
		"try again in 2 months":            0,
		"retry after 2027-01-02":           0,
		"<p>Try again in 30 seconds</p>":   0,
	} {
		hint := NewSet().Read(exchangeOf(NewSet(), "GET a.test/", "429||"+body)).Signal.Hint
		if hint.Wait != want || (hint.Source == Prose) != (want > 0) {
			t.Errorf("%s: got %+v, want %v", body, hint, want)
		}
	}
}

func TestNothingRemainsOnAnyStatus(t *testing.T) {
	for _, status := range []string{"200", "302", "400", "404", "500"} {
		signal := NewSet().Read(exchangeOf(NewSet(), "GET a.test/", status+"|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 9")).Signal
		if !signal.Hint.IsReset() || signal.Hint.Wait != 9*second || signal.Kind.IsThrottle() {
			t.Errorf("%s: got %+v", status, signal)
		}
	}
}

func TestEachDialectsSourceIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../docs/dialects.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range dialects {
		if row := "| " + d.name + " | " + d.source + " |"; d.source == "" || !strings.Contains(string(manual), row) {
			t.Errorf("docs/dialects.md lacks %s", row)
		}
	}
}
