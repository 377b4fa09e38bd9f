package provider

import (
	"net/http"
	"slices"

	"github.com/tidwall/gjson"
)

var meta = dialect{
	name:        "Meta",
	source:      "developers.facebook.com, Graph API rate limits; Meta's error tables as public clients quote them",
	bodyDecides: []int{http.StatusBadRequest, http.StatusForbidden},
	hosts:       []string{"graph.facebook.com", "graph.instagram.com", "graph.threads.net"},
	shape: func(a *answer) bool {
		return a.json.at("error", "code").Type == gjson.Number && (a.json.at("error", "fbtrace_id").Exists() || a.json.at("error", "type").Str == "OAuthException")
	},
	// Limits are kept for each app, user, page or ad account, which the path may name.
	scope: ScopeResource,
	refine: func(a *answer, signal *Signal) {
		const firstBusinessLimit, lastBusinessLimit = 80000, 80014
		switch code := a.json.at("error", "code").Int(); {
		case slices.Contains([]int64{4, 17, 32, 613}, code), firstBusinessLimit <= code && code <= lastBusinessLimit:
			signal.throttle("rate limit")
		case signal.Kind == Rejected && a.json.at("error", "is_transient").Bool():
			signal.Kind = NotYet
		default:
			a.doubtRejection(signal)
		}
	},
}
