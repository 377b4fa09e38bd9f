package provider

import "retrylint/timeline"

const (
	stripeShouldRetry = "stripe-should-retry"
	stripeAgentField  = "x-stripe-client-user-agent"
)

var stripe = dialect{
	name:   "Stripe",
	source: "docs.stripe.com/rate-limits; stripe 23.4.0 for Node",
	hosts:  []string{"api.stripe.com", "files.stripe.com"},
	marks:  []string{"stripe-version", stripeShouldRetry, "stripe-rate-limited-reason"},
	shape:  func(a *answer) bool { return a.request.Header.Has(stripeAgentField) },
	scope:  ScopeEndpoint,
	refine: func(a *answer, signal *Signal) {
		code, limit := a.json.at("error", "code").Str, a.field("stripe-rate-limited-reason")
		switch {
		case code == "lock_timeout" || limit == "resource-specific":
			signal.throttle("object locked")
			signal.Scope = ScopeResource
		case code == "rate_limit":
			signal.throttle("rate limit")
		}
		if limit == "global-rate" || limit == "global-concurrency" {
			signal.Scope = ScopeHost
		}
		if signal.Kind == Throttled && signal.Hint.Source == NoHint && a.field(stripeShouldRetry) == "false" {
			signal.stop("told not to retry", ScopeResource)
			signal.Unconfirmed = true
		}
	},
}

func isStripeRequest(request *timeline.Request) bool {
	return request.Header.Has(stripeAgentField) || stripe.serves(request.Host)
}
