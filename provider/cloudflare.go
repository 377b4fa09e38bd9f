package provider

// Cloudflare's own API follows the RateLimit draft, and a throttle blocks every
// call of the token. Sites behind Cloudflare are not this dialect.
var cloudflare = dialect{
	name:   "Cloudflare",
	resets: true,
	hosts:  []string{"api.cloudflare.com"},
	shape: func(a *answer) bool {
		return hasPrefixFold(a.request.Target, "/client/v4/") && a.json("success").IsBool()
	},
	scope: ScopeHost,
}
