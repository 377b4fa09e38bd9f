package provider

// X's daily counters, such as x-user-limit-24hour-remaining, are read like any
// other window.
var xAPI = dialect{
	name:   "X",
	source: "xdevplatform/xdk#25; the daily fields as public clients read them",
	resets: true,
	hosts:  []string{"api.x.com", "api.twitter.com", "upload.twitter.com"},
	marks:  []string{"x-user-limit-24hour-remaining", "x-app-limit-24hour-remaining"},
	shape:  isUsageCap,
	scope:  ScopeEndpoint,
	refine: func(a *answer, signal *Signal) {
		if isUsageCap(a) {
			signal.stop("usage cap reached", ScopeEndpoint)
		}
	},
}

func isUsageCap(a *answer) bool { return a.json.at("title").Str == "UsageCapExceeded" }
