package provider

import "testing"

func TestGitHub(t *testing.T) {
	const user = "GET api.github.com/user"
	const query = "POST api.github.com/graphql"
	checkReadings(t, NewSet(), "GitHub", []reading{
		{name: "primary", request: user,
			response: `403|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 1798891230|Date: Sat, 02 Jan 2027 12:00:00 GMT||{"message":"API rate limit exceeded for user ID 1."}`,
			kind:     Throttled, scope: ScopeBucket, source: ResetHeader, wait: 29 * second},
		{name: "primary without a body, on a mock", request: "GET localhost:8080/user",
			response: "403|X-GitHub-Request-Id: 1|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 1798891230|Date: Sat, 02 Jan 2027 12:00:00 GMT",
			kind:     Throttled, scope: ScopeBucket, source: ResetHeader, wait: 29 * second},
		{name: "secondary with a hint", request: user,
			response: `403|Retry-After: 3||{"message":"You have exceeded a secondary rate limit."}`,
			kind:     Throttled, scope: ScopeBucket, source: RetryAfterSeconds, wait: 3 * second},
		{name: "secondary without one", request: user,
			response: `403|X-RateLimit-Remaining: 4290|X-RateLimit-Reset: 1798893000||{"message":"You have exceeded a secondary rate limit."}`,
			kind:     Throttled, scope: ScopeBucket, source: Documented, wait: 60 * second},
		{name: "secondary at zero", request: user,
			response: `429|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 1798891230|Date: Sat, 02 Jan 2027 12:00:00 GMT||{"message":"You have exceeded a secondary rate limit."}`,
			kind:     Throttled, scope: ScopeBucket, source: ResetHeader, wait: 29 * second},
		{name: "secondary by its link", request: "GET git.corp/api/v3/user",
			response: `403||{"documentation_url":"https://docs.github.com/v3/#abuse-rate-limits"}`,
			kind:     Throttled, scope: ScopeEndpoint, source: Documented, wait: 60 * second},
		{name: "permission", request: user,
			response: `403|X-RateLimit-Remaining: 12||{"message":"Resource not accessible by integration"}`,
			kind:     Rejected},
		{name: "permission on the last request allowed", request: user,
			response: `403|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 1798891230|Date: Sat, 02 Jan 2027 12:00:00 GMT||{"message":"Resource not accessible by integration"}`,
			kind:     Rejected, scope: ScopeBucket, source: ResetHeader, wait: 29 * second},
		{name: "last success", request: user,
			response: "200|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 1798891230|Date: Sat, 02 Jan 2027 12:00:00 GMT",
			kind:     Success, scope: ScopeBucket, source: ResetHeader, wait: 29 * second},
		{name: "503 has no documented wait", request: user,
			response: "503",
			kind:     Throttled, scope: ScopeBucket},
		{name: "GraphQL primary", request: query,
			response: `200|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 1798891230|Date: Sat, 02 Jan 2027 12:00:00 GMT||{"errors":[{"type":"RATE_LIMITED","message":"API rate limit exceeded"}]}`,
			kind:     Throttled, scope: ScopeBucket, source: ResetHeader, wait: 29 * second, inBody: true},
		{name: "GraphQL as users report it", request: query,
			response: `200|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 1798891230|Date: Sat, 02 Jan 2027 12:00:00 GMT||{"errors":[{"type":"RATE_LIMIT","code":"graphql_rate_limit"}]}`,
			kind:     Throttled, scope: ScopeBucket, source: ResetHeader, wait: 29 * second, unconfirmed: true, inBody: true},
		{name: "GraphQL secondary", request: query,
			response: `200|Retry-After: 5||{"errors":[{"message":"You have exceeded a secondary rate limit."}]}`,
			kind:     Throttled, scope: ScopeBucket, source: RetryAfterSeconds, wait: 5 * second, inBody: true},
		{name: "last GraphQL success", request: query,
			response: `200|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 1798891230|Date: Sat, 02 Jan 2027 12:00:00 GMT||{"data":{}}`,
			kind:     Success, scope: ScopeBucket, source: ResetHeader, wait: 29 * second},
	})
}
