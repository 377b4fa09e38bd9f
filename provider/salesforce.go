package provider

import (
	"net/http"
	"strings"
)

var salesforce = dialect{
	name:        "Salesforce",
	source:      "SalesforceLabs/OrgCheck#181 and #432",
	bodyDecides: []int{http.StatusForbidden},
	hosts:       []string{".my.salesforce.com"},
	marks:       []string{"sforce-limit-info"},
	shape:       isSalesforceLimit,
	scope:       ScopeEndpoint,
	refine: func(a *answer, signal *Signal) {
		switch {
		case !isSalesforceLimit(a):
			if a.status == http.StatusForbidden {
				a.doubtRejection(signal)
			}
		// One code serves for the allowance of 24 hours and for limits that soon pass.
		case strings.Contains(a.body, "TotalRequests"):
			signal.stop("daily quota spent", ScopeHost)
		default:
			signal.throttle("request limit")
		}
	},
}

// isSalesforceLimit reads REST's list of errors, or a SOAP fault.
func isSalesforceLimit(a *answer) bool {
	const code = "REQUEST_LIMIT_EXCEEDED"
	return a.json.at("0", "errorCode").Str == code || strings.Contains(a.body, "<faultcode>sf:"+code)
}
