package provider

import "testing"

func TestAnthropic(t *testing.T) {
	const call = `POST localhost:9/v1/messages||{"model":"m"}`
	checkReadings(t, NewSet(), "Anthropic", []reading{
		{name: "rate limit", request: call,
			response: `429|retry-after: 3||{"type":"error","error":{"type":"rate_limit_error","message":""}}`,
			kind:     Throttled, scope: ScopeBucket, source: RetryAfterSeconds, wait: 3 * second},
		{name: "no hint proves no cap", request: call,
			response: `429|anthropic-ratelimit-requests-remaining: 0|anthropic-ratelimit-requests-reset: 2027-01-02T12:01:00Z||{"type":"error","error":{"type":"rate_limit_error","message":""}}`,
			kind:     Throttled, scope: ScopeBucket},
		{name: "tier cap", request: call,
			response: `429||{"type":"error","error":{"type":"rate_limit_error","message":"","details":{"error_code":"enforced_spend_limit_reached"}}}`,
			kind:     QuotaSpent, scope: ScopeHost},
		{name: "cap with a hint", request: call,
			response: `429|retry-after: 60||{"type":"error","error":{"type":"rate_limit_error","message":"You have reached your API usage limits"}}`,
			kind:     Throttled, scope: ScopeBucket, source: RetryAfterSeconds, wait: 60 * second},
		{name: "own limit", request: call,
			response: `400||{"type":"error","error":{"type":"invalid_request_error","message":"You have reached your specified workspace API usage limits."}}`,
			kind:     QuotaSpent, scope: ScopeHost},
		{name: "credits", request: call,
			response: `400||{"type":"error","error":{"type":"invalid_request_error","message":"Your credit balance is too low to access the Anthropic API."}}`,
			kind:     QuotaSpent, scope: ScopeHost},
		{name: "billing", request: call,
			response: `402||{"type":"error","error":{"type":"billing_error","message":""}}`,
			kind:     QuotaSpent, scope: ScopeHost},
		{name: "bad request", request: call,
			response: `400||{"type":"error","error":{"type":"invalid_request_error","message":""}}`,
			kind:     Rejected},
		{name: "overloaded", request: call,
			response: `529||{"type":"error","error":{"type":"overloaded_error","message":""}}`,
			kind:     Throttled, scope: ScopeBucket},
		{name: "overloaded in a stream", request: call,
			response: "200|Content-Type: text/event-stream|Retry-After: 9||event: ping\ndata: {}\n\nevent: error\r\ndata: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\",\"message\":\"\"}}\r\n\r\n",
			kind:     Throttled, scope: ScopeBucket, inBody: true},
		{name: "failure in a stream", request: call,
			response: "200|Content-Type: text/event-stream||event: error\ndata:{\"type\":\"error\",\"error\":{\"type\":\"api_error\",\"message\":\"\"}}\n\n",
			kind:     ServerError, inBody: true},
		{name: "the model says error", request: call,
			response: "200|Content-Type: text/event-stream||data: {\"type\":\"content_block_delta\",\"delta\":{\"text\":\"error\"}}\n\n",
			kind:     Success},
		{name: "bucket full", request: call,
			response: "200|Date: Sat, 02 Jan 2027 12:00:00 GMT|anthropic-ratelimit-tokens-remaining: 0|anthropic-ratelimit-tokens-reset: 2027-01-02T12:00:10Z",
			kind:     Success, scope: ScopeBucket, source: BucketFull, wait: 9 * second},
	})
}
