package provider

import "testing"

func TestGoogle(t *testing.T) {
	const get = "GET www.googleapis.com/drive/v3/files"
	checkReadings(t, NewSet(), "Google", []reading{
		{name: "rate 403", request: get,
			response: `403||{"error":{"code":403,"errors":[{"reason":"userRateLimitExceeded"}]}}`,
			kind:     Throttled, scope: ScopeEndpoint},
		{name: "daily 403", request: get,
			response: `403||{"error":{"code":403,"errors":[{"reason":"dailyLimitExceeded"}]}}`,
			kind:     QuotaSpent, scope: ScopeEndpoint},
		{name: "permission", request: get,
			response: `403||{"error":{"code":403,"errors":[{"reason":"forbidden"}]}}`,
			kind:     Rejected},
		{name: "per-minute quota", request: get,
			response: `429||{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":"Quota exceeded","details":[{"reason":"RATE_LIMIT_EXCEEDED","metadata":{"quota_limit":"ReadsPerMinute"}}]}}`,
			kind:     Throttled, scope: ScopeEndpoint},
		{name: "per-day quota", request: get,
			response: `429||{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":"","details":[{"reason":"RATE_LIMIT_EXCEEDED","metadata":{"quota_limit":"ReadsPerDay"}}]}}`,
			kind:     QuotaSpent, scope: ScopeEndpoint, unconfirmed: true},
	})
}

func TestGemini(t *testing.T) {
	const call = "POST localhost/v1beta/models/g:generateContent"
	checkReadings(t, NewSet(), "Gemini", []reading{
		{name: "RetryInfo in a list", request: call,
			response: `429||[{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":"You exceeded your current quota","details":[{"retryDelay":"34s"}]}}]`,
			kind:     Throttled, scope: ScopeBucket, source: WaitField, wait: 34 * second},
		{name: "prose", request: call,
			response: `429||{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":"Please retry in 12.3s.","details":[]}}`,
			kind:     Throttled, scope: ScopeBucket, source: Prose, wait: 12300 * milli},
		{name: "daily, whatever the delay", request: call,
			response: `429||{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":"","details":[{"violations":[{"quotaId":"PerMinute"},{"quotaId":"GenerateRequestsPerDayPerProject"}]},{"retryDelay":"3s"}]}}`,
			kind:     QuotaSpent, scope: ScopeBucket},
		{name: "credits", request: call,
			response: `429||{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":"","details":[{"reason":"INSUFFICIENT_G1_CREDITS_BALANCE"}]}}`,
			kind:     QuotaSpent, scope: ScopeBucket},
	})
}
