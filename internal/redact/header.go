package redact

import (
	"regexp"
	"strings"

	"retrylint/timeline"
)

// partitionKey is how RateLimit fields name the caller, often by its API key.
var partitionKey = regexp.MustCompile(`;\s*pk=[^;,]*`)

// Header keeps only the fields that bear on throttling and retries, since any
// other may be someone's own credential.
func Header(header timeline.Header) timeline.Header {
	var kept timeline.HeaderBuilder
	for name, value := range header.All() {
		switch {
		case name == "location":
			kept.AddString(name, URL(value))
		case name == "ratelimit" || name == "ratelimit-policy":
			kept.AddString(name, Text(partitionKey.ReplaceAllString(value, "")))
		case isHarmless(name):
			kept.AddString(name, Text(value))
		}
	}
	return kept.Build()
}

func isHarmless(name string) bool {
	switch name {
	case "accept", "age", "cache-control", "connection", "content-length", "content-type", "date", "host", "server",
		"upgrade", "user-agent", "x-user-agent", "x-amz-user-agent", "x-goog-api-client", "sdkversion",
		"access-control-request-method", "anthropic-version", "x-github-api-version", "x-poll-interval",
		"amz-sdk-request", "x-amz-target", "x-amzn-errortype", "x-amzn-query-error", "x-ms-error-code", "grpc-status":
		return true
	}
	if isSecretName(name) {
		return false
	}
	for _, part := range []string{"retry", "ratelimit", "rate-limit", "throttle", "x-stainless-"} {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}
