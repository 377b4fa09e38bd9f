package provider

import "strings"

var slack = dialect{
	name:  "Slack",
	hosts: []string{"slack.com", ".slack.com"},
	marks: []string{"x-slack-req-id"},
	shape: func(a *answer) bool { return a.json("error").Str == "ratelimited" && a.json("ok").Exists() },
	// Each API method is a path, and has its own limit.
	scope: ScopeResource,
	refine: func(a *answer, signal *Signal) {
		if strings.HasSuffix(a.request.Path(), "/chat.postMessage") {
			// Posting is limited by channel, which the path does not show.
			signal.Scope = ScopeRequest
		}
	},
}
