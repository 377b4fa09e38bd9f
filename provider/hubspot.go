package provider

import "net/http"

var hubSpot = dialect{
	name:        "HubSpot",
	source:      "HubSpot's usage guidelines as public clients quote them",
	bodyDecides: []int{http.StatusTooManyRequests},
	hosts:       []string{"api.hubapi.com"},
	marks:       []string{"x-hubspot-correlation-id"},
	shape: func(a *answer) bool {
		return a.json.at("errorType").Str == "RATE_LIMIT" && a.json.at("policyName").Exists()
	},
	// Search has a limit apart from the rest.
	scope: ScopeEndpoint,
	refine: func(a *answer, signal *Signal) {
		if a.status == http.StatusTooManyRequests && a.json.at("policyName").Str == "DAILY" {
			signal.stop("daily quota spent", ScopeHost)
		}
	},
}
