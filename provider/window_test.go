package provider

import "testing"

func TestWindows(t *testing.T) {
	const get = "GET api.test/items"
	checkReadings(t, NewSet(), "", []reading{
		{name: "epoch reset", request: get,
			response: "429|Date: Sat, 02 Jan 2027 12:00:00 GMT|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 1798891230",
			kind:     Throttled, source: GuessedReset, wait: 29 * second},
		{name: "epoch milliseconds", request: get,
			response: "429|Date: Sat, 02 Jan 2027 12:00:00 GMT|X-Rate-Limit-Remaining: 0|X-Rate-Limit-Reset: 1798891230500",
			kind:     Throttled, source: GuessedReset, wait: 29500 * milli},
		{name: "delta", request: get,
			response: "200|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 7",
			kind:     Success, source: GuessedReset, wait: 7 * second},
		{name: "some remain", request: get,
			response: "429|X-RateLimit-Remaining: 3|X-RateLimit-Reset: 7",
			kind:     Throttled},
		{name: "a fraction remains", request: get,
			response: "200|X-RateLimit-Remaining: 0.5|X-RateLimit-Reset: 7",
			kind:     Success},
		{name: "Retry-After wins", request: get,
			response: "429|Retry-After: 2|RateLimit-Remaining: 0|RateLimit-Reset: 7",
			kind:     Throttled, source: RetryAfterSeconds, wait: 2 * second},
		{name: "draft 06", request: get,
			response: "200|RateLimit-Remaining: 0|RateLimit-Reset: 7",
			kind:     Success, source: ResetHeader, wait: 7 * second},
		{name: "draft 07", request: get,
			response: "200|RateLimit: limit=100, remaining=0, reset=5",
			kind:     Success, source: ResetHeader, wait: 5 * second},
		{name: "draft 08", request: get,
			response: `429|RateLimit: "burst";r=0;t=3, "day";r=9;t=900|RateLimit: "minute";t=30;r=0`,
			kind:     Throttled, source: ResetHeader, wait: 30 * second},
		{name: "draft 08 with quota left", request: get,
			response: `200|RateLimit: "burst";r=1;t=0`,
			kind:     Success},
		{name: "malformed draft", request: get,
			response: `200|RateLimit: "burst";r=0;t=-3`,
			kind:     Success},
		{name: "cached", request: get,
			response: `200|Age: 20|RateLimit: "burst";r=0;t=30`,
			kind:     Success},
	})
}
