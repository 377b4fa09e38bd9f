package provider

import "testing"

func TestDeclaredAPI(t *testing.T) {
	set := NewSet(API{
		Name: "Billing", Scope: ScopeHost,
		Serves: func(host string) bool { return host == "billing.test" },
		Throttles: []Match{
			{Statuses: []int{420}},
			{Statuses: []int{200}, JSON: "state", Equals: "busy"},
		},
		Permanent:    []Match{{Contains: "plan limit"}},
		Waits:        []WaitPlace{{Place{Header: "x-wait"}, milli}, {JSON: "until"}},
		SafeToRepeat: func(path string) bool { return path == "/quotes" },
	})
	const get = "GET billing.test/x"
	checkReadings(t, set, "Billing", []reading{
		{name: "own status and wait", request: get, response: "420|X-Wait: 250|Retry-After: 9", kind: Throttled, scope: ScopeHost, source: WaitField, wait: 250 * milli},
		{name: "standard wait", request: get, response: "429|Retry-After: 9", kind: Throttled, scope: ScopeHost, source: RetryAfterSeconds, wait: 9 * second},
		{name: "in a 200", request: get, response: "200|" + dateNow + `||{"state":"busy","until":"2027-01-02T12:00:05Z"}`, kind: Throttled, scope: ScopeHost, source: WaitField, wait: 4 * second},
		{name: "healthy 200", request: get, response: `200|X-Wait: 5||{"state":"done","note":"plan limit"}`},
		{name: "permanent", request: get, response: "420|X-Wait: 5||over the plan limit", kind: QuotaSpent, scope: ScopeHost},
		{name: "another host", request: "GET a.test/x", response: "420", kind: NotYet},
	})
	for request, want := range map[string]Effect{"POST billing.test/quotes": Repeatable, "POST billing.test/pay": Writes, "POST a.test/quotes": Writes} {
		if got := set.Effect(requestOf(request)); got != want {
			t.Errorf("%s: effect %d, want %d", request, got, want)
		}
	}
}
