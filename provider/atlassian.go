package provider

var atlassian = dialect{
	name:   "Atlassian",
	source: "developer.atlassian.com, Jira's guide to rate limits",
	resets: true,
	hosts:  []string{".atlassian.net", "api.atlassian.com"},
	marks:  []string{"ratelimit-reason", "x-ratelimit-nearlimit"},
	scope:  ScopeEndpoint,
	refine: func(a *answer, signal *Signal) {
		switch a.field("ratelimit-reason") {
		case "jira-per-issue-on-write":
			signal.Reason, signal.Scope = "too many writes to one issue", ScopeResource
		case "jira-quota-tenant-based", "jira-quota-global-based":
			signal.Reason, signal.Scope = "hourly quota", ScopeHost
			signal.Unconfirmed = true
		}
	},
}
