package provider

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"retrylint/timeline"
)

var openAI = dialect{
	name:        "OpenAI",
	source:      "developers.openai.com, rate limits; help.openai.com article 6891753; usage_limit_reached as public clients read it",
	bodyDecides: []int{http.StatusTooManyRequests},
	hosts:       []string{"api.openai.com", ".api.openai.com"},
	marks:       []string{"openai-version", "openai-organization", "x-ratelimit-remaining-requests", "x-ratelimit-remaining-tokens"},
	shape: func(a *answer) bool {
		code := openAICode(a)
		_, permanent := openAISpentQuotas[code]
		return permanent || code == usageLimitReached || a.json.at("error", "param").Exists() && a.json.at("error", "type").Exists() ||
			code == "rate_limit_exceeded" && inferencePathOf(a.request.Path()) != notInference
	},
	scope:  ScopeBucket,
	refine: refineOpenAI,
}

// openAISpentQuotas are the codes that waiting cannot fix.
var openAISpentQuotas = map[string]struct {
	reason      string
	unconfirmed bool
}{
	"insufficient_quota":                {reason: "quota spent"},
	"credit_balance_exhausted":          {reason: "credits spent"},
	"organization_spend_limit_exceeded": {reason: "spend limit reached"},
	"organization_usage_limit_exceeded": {reason: "usage limit reached"},
	"project_spend_limit_exceeded":      {reason: "spend limit reached"},
	"api_key_spend_limit_exceeded":      {reason: "spend limit reached"},
	"billing_hard_limit_reached":        {"spend limit reached", true},
	"billing_not_active":                {"billing not active", true},
}

func openAICode(a *answer) string {
	return cmp.Or(a.json.at("error", "code").Str, a.json.at("error", "type").Str)
}

// readSpentQuota applies to every dialect, since gateways pass these codes on
// under any host and with any fields.
func readSpentQuota(a *answer, signal *Signal) {
	code := openAICode(a)
	spent, permanent := openAISpentQuotas[code]
	if !permanent && code != "rate_limit_exceeded" && code != "slow_down" {
		spent, permanent = openAISpentQuotas[a.json.at("error", "type").Str]
	}
	if permanent {
		signal.stop(spent.reason, ScopeHost)
		signal.Unconfirmed = spent.unconfirmed
	}
	if code == usageLimitReached || a.json.at("error", "type").Str == usageLimitReached {
		readUsageLimit(a, signal)
	}
}

const usageLimitReached = "usage_limit_reached"

// readUsageLimit reads a subscription's allowance, which comes back after hours or days.
func readUsageLimit(a *answer, signal *Signal) {
	signal.offer(numberHint("resets_in_seconds", a.json.at("error", "resets_in_seconds").Raw, time.Second))
	signal.offer(a.anyFormHint(WaitField, "resets_at", a.json.at("error", "resets_at").String()))
	signal.offer(a.bodyHint())
	signal.stop("usage limit reached", ScopeHost)
	if signal.Hint.Source != NoHint && signal.Hint.Stated < shortestQuotaWait {
		signal.Kind = Throttled
	}
}

func refineOpenAI(a *answer, signal *Signal) {
	switch {
	case a.status == http.StatusTooManyRequests && strings.HasPrefix(a.json.at("error", "message").Str, "Request too large for"):
		signal.stop("request larger than the limit", ScopeResource)
	case a.status == http.StatusTooManyRequests:
		signal.throttle("rate limit")
		a.modelScope(signal)
	case a.status == http.StatusServiceUnavailable:
		signal.throttle("overloaded")
		a.modelScope(signal)
	}
}

func isOpenAIShaped(request *timeline.Request) bool {
	return isOpenAISDK(request) ||
		strings.HasSuffix(request.Path(), "/chat/completions") || strings.HasSuffix(request.Path(), "/v1/embeddings")
}
