package provider

import "time"

const shopifyTooCostly = "MAX_COST_EXCEEDED"

var shopify = dialect{
	name:   "Shopify",
	source: "shopify.dev, GraphQL Admin API rate limits; replies quoted at community.shopify.com, topic 254776, and in public code",
	hosts:  []string{".myshopify.com"},
	marks:  []string{"x-shopify-shop-api-call-limit", "x-shopid"},
	shape: func(a *answer) bool {
		return a.json.at("extensions", "cost", "throttleStatus").Exists() || a.json.at("errors", "0", "extensions", "code").Str == shopifyTooCostly
	},
	// REST and GraphQL have a limit each, so a throttle does not reach the host.
	scope:  ScopeEndpoint,
	refine: refineShopify,
}

func refineShopify(a *answer, signal *Signal) {
	if !signal.InBody {
		return
	}
	if a.json.at("errors", "0", "extensions", "code").Str == shopifyTooCostly {
		signal.stop("query costlier than the limit", ScopeResource)
		return
	}
	signal.throttle("query cost limit")
	cost := a.json.at("extensions", "cost")
	lacking := cost.Get("requestedQueryCost").Num - cost.Get("throttleStatus.currentlyAvailable").Num
	if seconds := lacking / cost.Get("throttleStatus.restoreRate").Num; lacking > 0 && seconds > 0 && seconds < longestWait.Seconds() {
		wait := scale(seconds, time.Second).Truncate(time.Millisecond)
		signal.offer(waitHint(WaitField, wait, "throttleStatus: "+wait.String()+" to restore"))
	}
}
