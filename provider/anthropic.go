package provider

import (
	"net/http"
	"strings"

	"retrylint/timeline"
)

// StatusOverloaded is Anthropic's form of a 503.
const StatusOverloaded = 529

var anthropic = dialect{
	name:        "Anthropic",
	source:      "platform.claude.com, errors and rate limits (2026-09-02); anthropics/claude-code#66314",
	bodyDecides: []int{http.StatusBadRequest, http.StatusTooManyRequests},
	hosts:       []string{"api.anthropic.com"},
	marks:       []string{"anthropic-organization-id", "anthropic-ratelimit-requests-remaining", "anthropic-ratelimit-tokens-remaining"},
	shape: func(a *answer) bool {
		return a.json.at("type").Str == "error" && strings.HasSuffix(a.json.at("error", "type").Str, "_error") && !a.json.at("error", "param").Exists() ||
			a.status == StatusOverloaded && a.request.Header.Has("anthropic-version")
	},
	scope:  ScopeBucket,
	refine: refineAnthropic,
}

func refineAnthropic(a *answer, signal *Signal) {
	kind, message := a.json.at("error", "type").Str, a.json.at("error", "message").Str
	usageLimit := strings.HasPrefix(message, "You have reached your") && strings.Contains(message, "API usage limits")
	switch {
	case kind == "billing_error" || a.status == http.StatusPaymentRequired:
		signal.stop("billing problem", ScopeHost)
	case strings.HasPrefix(message, "Your credit balance is too low"):
		signal.stop("credits spent", ScopeHost)
	// A spend limit that comes with a wait does end with it.
	case a.json.at("error", "details", "error_code").Str == "enforced_spend_limit_reached", usageLimit:
		if signal.Hint.Source == NoHint || a.status != http.StatusTooManyRequests {
			signal.stop("spend limit reached", ScopeHost)
		}
	case kind == "overloaded_error" || a.status == StatusOverloaded:
		signal.throttle("overloaded")
		a.modelScope(signal)
	case a.status == http.StatusTooManyRequests:
		signal.throttle("rate limit")
		a.modelScope(signal)
	}
}

func isAnthropicRequest(request *timeline.Request) bool {
	return anthropic.serves(request.Host) || request.Header.Has("anthropic-version")
}
