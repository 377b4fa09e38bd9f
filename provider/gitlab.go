package provider

import "strings"

const gitLabLimitField = "ratelimit-name"

var gitLab = dialect{
	name:   "GitLab",
	source: "gitlabhq/gitlabhq 00726ccc, rack_attack.rb and user_and_ip_rate_limits.md",
	hosts:  []string{"gitlab.com"},
	marks:  []string{gitLabLimitField, "ratelimit-observed", "x-gitlab-meta"},
	shape: func(a *answer) bool {
		return strings.HasPrefix(a.request.Target, "/api/v4/") && strings.HasPrefix(a.body, "Retry later")
	},
	scope: ScopeBucket,
	refine: func(a *answer, signal *Signal) {
		// An application limit refuses one action while quota still shows.
		if a.bucket == "" || a.field("ratelimit-remaining") != "0" {
			signal.Scope = ScopeEndpoint
		}
	},
}
