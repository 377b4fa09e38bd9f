package redact

import (
	"regexp"
	"strings"

	"retrylint/timeline"
)

// partitionKey is how RateLimit fields name the caller, often by its API key.
var partitionKey = regexp.MustCompile(`;\s*pk=[^;,]*`)

const (
	maxRememberedFields = 1024
	maxRememberedLength = 256
)

// A HeaderFilter keeps only the fields that bear on throttling and retries,
// since any other may be someone's own credential. It is for one goroutine.
type HeaderFilter struct {
	// keeps and cleaned remember names and fields, because most recur in every message.
	keeps   map[string]bool
	cleaned map[field]string
	kept    timeline.HeaderBuilder
}

type field struct{ name, value string }

// Apply returns what may be shown of a header.
func (f *HeaderFilter) Apply(header timeline.Header) timeline.Header {
	for name, value := range header.All() {
		if f.isKept(name) {
			f.kept.AddString(name, f.clean(name, value))
		}
	}
	return f.kept.Build()
}

func (f *HeaderFilter) isKept(name string) bool {
	keep, known := f.keeps[name]
	if !known {
		if f.keeps == nil || len(f.keeps) == maxRememberedFields {
			f.keeps = map[string]bool{}
		}
		_, keep = cleanField(name, "")
		f.keeps[strings.Clone(name)] = keep
	}
	return keep
}

func (f *HeaderFilter) clean(name, value string) string {
	// Counts and times hold no secret, and would push the rest out of memory.
	const longestTime = 13
	if len(value) <= longestTime && !strings.ContainsFunc(value, func(r rune) bool { return r < '0' || r > '9' }) {
		return value
	}
	cleaned, known := f.cleaned[field{name, value}]
	if !known {
		cleaned, _ = cleanField(name, value)
		f.remember(name, value, cleaned)
	}
	return cleaned
}

func (f *HeaderFilter) remember(name, value, cleaned string) {
	if f.cleaned == nil || len(f.cleaned) == maxRememberedFields {
		f.cleaned = make(map[field]string, maxRememberedFields)
	}
	if len(value) <= maxRememberedLength {
		f.cleaned[field{strings.Clone(name), strings.Clone(value)}] = strings.Clone(cleaned)
	}
}

func cleanField(name, value string) (cleaned string, keep bool) {
	switch {
	case name == "location":
		return URL(value), true
	case name == "ratelimit" || name == "ratelimit-policy":
		return Text(partitionKey.ReplaceAllString(value, "")), true
	case isHarmless(name):
		return Text(value), true
	}
	return "", false
}

func isHarmless(name string) bool {
	switch name {
	case "accept", "age", "cache-control", "connection", "content-type", "date", "host", "server",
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
