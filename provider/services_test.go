package provider

import "testing"

func TestStripe(t *testing.T) {
	const post = "POST api.stripe.com/v1/charges"
	checkReadings(t, NewSet(), "Stripe", []reading{
		{name: "old 400", request: post,
			response: `400||{"error":{"code":"rate_limit","type":"invalid_request_error","param":null}}`,
			kind:     Throttled, scope: ScopeEndpoint},
		{name: "lock", request: post,
			response: `429||{"error":{"code":"lock_timeout"}}`,
			kind:     Throttled, scope: ScopeResource},
		{name: "global", request: post,
			response: "429|Stripe-Rate-Limited-Reason: global-rate",
			kind:     Throttled, scope: ScopeHost},
		{name: "told to stop", request: post,
			response: "429|Stripe-Should-Retry: false",
			kind:     QuotaSpent, scope: ScopeResource, unconfirmed: true},
		{name: "told to retry", request: post,
			response: "400|Stripe-Should-Retry: true",
			kind:     NotYet},
	})
}

func TestSlack(t *testing.T) {
	checkReadings(t, NewSet(), "Slack", []reading{
		{name: "method", request: "GET localhost/api/users.list",
			response: `429|Retry-After: 30||{"ok":false,"error":"ratelimited"}`,
			kind:     Throttled, scope: ScopeResource, source: RetryAfterSeconds, wait: 30 * second},
		{name: "channel", request: "POST slack.com/api/chat.postMessage||text=a&channel=C1",
			response: "429",
			kind:     Throttled, scope: ScopeBucket},
	})
}

func TestDiscord(t *testing.T) {
	const get = "GET localhost/api/channels/1"
	checkReadings(t, NewSet(), "Discord", []reading{
		{name: "the smaller wait", request: get,
			response: `429|Retry-After: 2||{"retry_after":1.25,"global":false}`,
			kind:     Throttled, scope: ScopeResource, source: WaitField, wait: 1250 * milli},
		{name: "global", request: get,
			response: `429||{"retry_after":1,"global":true}`,
			kind:     Throttled, scope: ScopeHost, source: WaitField, wait: second},
		{name: "last success", request: get,
			response: "200|X-RateLimit-Bucket: b|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 1798891299|X-RateLimit-Reset-After: 0.5",
			kind:     Success, scope: ScopeResource, source: ResetHeader, wait: 500 * milli},
	})
}

func TestShopify(t *testing.T) {
	const query = "POST a.myshopify.com/admin/api/graphql.json"
	checkReadings(t, NewSet(), "Shopify", []reading{
		{name: "REST", request: "GET a.myshopify.com/admin/x.json",
			response: "429|Retry-After: 2.0",
			kind:     Throttled, scope: ScopeEndpoint, source: RetryAfterSeconds, wait: 2 * second},
		{name: "cost", request: query,
			response: `200||{"errors":[{"extensions":{"code":"THROTTLED"}}],"extensions":{"cost":{"requestedQueryCost":200,"throttleStatus":{"currentlyAvailable":50,"restoreRate":100}}}}`,
			kind:     Throttled, scope: ScopeEndpoint, source: WaitField, wait: 1500 * milli, inBody: true},
		{name: "too costly", request: query,
			response: `200||{"errors":[{"extensions":{"code":"MAX_COST_EXCEEDED"}}]}`,
			kind:     QuotaSpent, scope: ScopeResource, inBody: true},
	})
}

func TestGitLab(t *testing.T) {
	const get = "GET git.test/api/v4/projects"
	checkReadings(t, NewSet(), "GitLab", []reading{
		{name: "epoch in the draft field", request: get,
			response: "429|Date: Sat, 02 Jan 2027 12:00:00 GMT|RateLimit-Name: api|RateLimit-Remaining: 0|RateLimit-Reset: 1798891230",
			kind:     Throttled, scope: ScopeBucket, source: ResetHeader, wait: 29 * second},
		{name: "application limit", request: get,
			response: "429|RateLimit-Remaining: 50||Retry later",
			kind:     Throttled, scope: ScopeEndpoint},
	})
}

func TestAtlassian(t *testing.T) {
	const get = "GET a.atlassian.net/rest/api/3/issue/1"
	checkReadings(t, NewSet(), "Atlassian", []reading{
		{name: "reset without seconds", request: get,
			response: "429|Date: Sat, 02 Jan 2027 12:00:00 GMT|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 2027-01-02T12:01Z",
			kind:     Throttled, scope: ScopeEndpoint, source: ResetHeader, wait: 59 * second},
		{name: "one issue", request: get,
			response: "429|RateLimit-Reason: jira-per-issue-on-write",
			kind:     Throttled, scope: ScopeResource},
		{name: "tenant", request: get,
			response: "429|RateLimit-Reason: jira-quota-tenant-based",
			kind:     Throttled, scope: ScopeHost, unconfirmed: true},
	})
}

func TestCloudflare(t *testing.T) {
	checkReadings(t, NewSet(), "Cloudflare", []reading{
		{name: "everything", request: "GET api.cloudflare.com/client/v4/zones",
			response: `429|Ratelimit: "default";r=0;t=300`,
			kind:     Throttled, scope: ScopeHost, source: ResetHeader, wait: 300 * second},
	})
}

func TestKubernetes(t *testing.T) {
	checkReadings(t, NewSet(), "Kubernetes", []reading{
		{name: "flow schema", request: "GET k:6443/api/v1/pods",
			response: "429|Retry-After: 1|X-Kubernetes-PF-FlowSchema-UID: u",
			kind:     Throttled, scope: ScopeBucket, source: RetryAfterSeconds, wait: second},
		{name: "eviction", request: "POST k/api/v1/namespaces/n/pods/p/eviction",
			response: `429||{"kind":"Status","apiVersion":"v1","details":{"retryAfterSeconds":10}}`,
			kind:     Throttled, scope: ScopeResource, source: WaitField, wait: 10 * second},
		{name: "quota", request: "POST k/api/v1/pods",
			response: `403||{"kind":"Status","apiVersion":"v1","message":"exceeded quota: pods"}`,
			kind:     NotYet},
	})
}

func TestDockerHub(t *testing.T) {
	const pull = "GET registry-1.docker.io/v2/library/go/manifests/1"
	checkReadings(t, NewSet(), "Docker Hub", []reading{
		{name: "pull limit", request: pull,
			response: "429|ratelimit-remaining: 0;w=21600||You have reached your pull rate limit",
			kind:     QuotaSpent, scope: ScopeBucket},
		{name: "abuse limit", request: pull,
			response: "429||Too Many Requests",
			kind:     Throttled},
	})
}
