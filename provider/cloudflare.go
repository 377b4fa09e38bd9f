package provider

// Cloudflare's own API follows the RateLimit draft, and a throttle blocks every
// call of the token. Sites behind Cloudflare are not this dialect.
var cloudflare = dialect{
	name:   "Cloudflare",
	source: "developers.cloudflare.com, API limits (2026-04-20)",
	resets: true,
	hosts:  []string{"api.cloudflare.com"},
	shape: func(a *answer) bool {
		return hasPrefixFold(a.request.Target, "/client/v4/") && a.json.at("success").IsBool()
	},
	scope: ScopeHost,
	refine: func(a *answer, signal *Signal) {
		if path := a.request.Path(); IsGraphQL(path) || containsAny(path, "/purge_cache", "/rulesets", "/lists", "/storage/kv/") {
			signal.Scope = ScopeEndpoint // these have limits of their own
		}
	},
}
