package provider

import "testing"

func TestGraph(t *testing.T) {
	checkReadings(t, NewSet(), "Microsoft Graph", []reading{
		{name: "fraction", request: "GET graph.microsoft.com/v1.0/me/messages",
			response: "429|Retry-After: 2.128",
			kind:     Throttled, scope: ScopeBucket, source: RetryAfterSeconds, wait: 2128 * milli},
		{name: "unknown service on a mock", request: "GET localhost/v1.0/teams/1",
			response: `429||{"error":{"code":"x","innerError":{}}}`,
			kind:     Throttled, scope: ScopeResource},
	})
}

func TestSharePoint(t *testing.T) {
	checkReadings(t, NewSet(), "SharePoint", []reading{
		{name: "Retry-After wins", request: "GET a.sharepoint.com/_api/web",
			response: "429|Retry-After: 9|RateLimit-Remaining: 0|RateLimit-Reset: 31",
			kind:     Throttled, scope: ScopeHost, source: RetryAfterSeconds, wait: 9 * second},
	})
}
