package sdk

import (
	"net/http"
	"time"
)

var (
	// stripeWaits are never under half a second.
	stripeWaits = append(exactly(0.5), growing(1, 2, 5).times(0.5, 1)...)

	octokitFixes = Fixes{
		Attempts: "retry.retries", Off: "request: {retries: 0}",
		Jitter: "plugin-retry waits 1, 4 and 9 s with no jitter; give retry.retryAfterBaseValue a random part.",
		Unsafe: "Pass request: {retries: 0} on writes, since plugin-retry resends any method.",
	}
	octokitRetry = Shortfall{does: "retries through plugin-retry, which never reads the hint"}
)

var serviceSDKs = []Library{
	{
		Name: "stripe-python", Source: "stripe 14.4.1; stripe/stripe-python#1843", Tokens: []string{"stripe/v1 pythonbindings/", "stripe/v2 pythonbindings/"},
		Jitters: true, Attempts: 3, Waits: stripeWaits, Skips429: true, Shortfalls: []Shortfall{ignoresHints},
		Fixes:  Fixes{Attempts: "max_network_retries", Off: "max_network_retries=0"},
		Advice: Fixes{Unsafe: "Pass one idempotency_key to every attempt, or leave retries to max_network_retries."},
	},
	{
		Name: "stripe-node", Source: "stripe 23.4.0", Tokens: []string{"stripe/v1 nodebindings/", "stripe/v2 nodebindings/"},
		Jitters: true, Attempts: 3, Waits: stripeWaits, Skips429: true, Shortfalls: []Shortfall{ignoresHints},
		Fixes:  Fixes{Attempts: "maxNetworkRetries", Off: "maxNetworkRetries: 0"},
		Advice: Fixes{Unsafe: "Pass one idempotencyKey to every attempt, or leave retries to maxNetworkRetries."},
	},
	{
		// The package has plugin-throttling already, and gives its version as 0.0.0.
		Name: "octokit.js", Source: "octokit 5.0.7", Tokens: []string{"octokit.js/"}, VersionAfter: noVersion,
		Attempts: 4, Waits: exactly(1, 4, 9, 16, 25), Shortfalls: []Shortfall{octokitRetry}, Fixes: octokitFixes,
	},
	{
		Name: "octokit", Source: "@octokit/plugin-retry 8.1.1, plugin-throttling 11.0.5", Tokens: []string{"octokit-rest.js/", "octokit-core.js/"},
		Attempts: 4, Waits: exactly(1, 4, 9, 16, 25), Fixes: octokitFixes,
		Shortfalls: []Shortfall{{
			does: octokitRetry.does, fix: "Add @octokit/plugin-throttling: plugin-retry alone never reads Retry-After.",
			when: func(r EarlyRetry) bool { return r.Status < http.StatusInternalServerError },
		}, octokitRetry},
	},
	{
		Name: "go-github", Source: "go-github 75.0.0", Tokens: []string{"go-github/"},
		Advice: Fixes{Hint: "Wait for RateLimitError.Rate.Reset or AbuseRateLimitError.RetryAfter."},
	},
	{
		Name: "client-go", Source: "kubernetes/client-go, rest/request.go", Tokens: []string{" kubernetes/"}, VersionAfter: noVersion,
		Attempts: 11, Fixes: Fixes{Attempts: "Request.MaxRetries"},
	},
	{
		Name: "slack-node", Source: "@slack/web-api 8.8.0", Tokens: []string{"@slack:web-api/"},
		Jitters: true, Attempts: 11, Waits: growing(1, 1.96821, 500).times(1, 2),
		Fixes: Fixes{Attempts: "retryConfig.retries", Off: "retryConfig: {retries: 0}"},
	},
	{
		Name: "notion-node", Source: "@notionhq/client 5.26.0", Tokens: []string{"notionhq-client/"},
		Jitters: true, Attempts: 3, Waits: growing(1, 2, 60).times(0.5, 1.5), Fixes: Fixes{Attempts: "retry.maxRetries", Off: "retry: false"},
		Shortfalls: []Shortfall{{does: "cuts hints to 60 s", fix: "Raise retry.maxRetryDelayMs.", when: isRetryAfter, cutsTo: time.Minute}},
	},
	{
		Name: "otel-js", Source: "@opentelemetry/otlp-exporter-base 0.223.3", Tokens: []string{"otel-otlp-exporter-javascript/"},
		Jitters: true, Attempts: 6, Waits: growing(1, 1.5, 5).times(0.8, 1.2),
	},
	{
		Name: "otel-python", Source: "opentelemetry-exporter-otlp 1.40.0", Tokens: []string{"otel-otlp-exporter-python/"},
		Jitters: true, Attempts: 6, Waits: growing(1, 2, 32).times(0.8, 1.2),
		Shortfalls: []Shortfall{{does: ignoresHints.does, fix: "Export to a local collector, and let that one retry."}},
	},
	{Name: "otel-go", Source: "otlptracegrpc 1.48.0, for the name alone", Tokens: []string{"otel otlp exporter go/"}},
	{
		Name: "grpc-go", Source: "grpc-go 1.86.0", Tokens: []string{"grpc-go/"}, Fixes: Fixes{Attempts: "maxAttempts"},
		Advice: Fixes{
			Hint:    "Use a retryPolicy in the service config, which obeys pushback.",
			Backoff: "Use a retryPolicy in the service config, which backs off with jitter.",
		},
	},
}
