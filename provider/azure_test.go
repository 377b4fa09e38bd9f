package provider

import "testing"

func TestAzureOpenAI(t *testing.T) {
	const call = "POST apim.test/openai/deployments/d/chat/completions"
	checkReadings(t, NewSet(), "Azure OpenAI", []reading{
		{name: "prose", request: call,
			response: `429|x-ratelimit-remaining-tokens: -1||{"error":{"code":"429","message":"Please retry after 60 seconds."}}`,
			kind:     Throttled, scope: ScopeBucket, source: Prose, wait: 60 * second},
		{name: "quota at the gateway", request: call,
			response: `403||{"statusCode":403,"message":"Token quota is exceeded."}`,
			kind:     QuotaSpent, scope: ScopeBucket},
		{name: "quota with a hint", request: call,
			response: `403|Retry-After: 5||{"message":"Out of call volume quota."}`,
			kind:     Throttled, scope: ScopeBucket, source: RetryAfterSeconds, wait: 5 * second},
	})
}

func TestResourceManager(t *testing.T) {
	const get = "GET management.azure.com/subscriptions/s/resourceGroups"
	checkReadings(t, NewSet(), "Azure Resource Manager", []reading{
		{name: "subscription", request: get,
			response: "429|Retry-After: 5|x-ms-ratelimit-remaining-subscription-reads: 0",
			kind:     Throttled, scope: ScopeBucket, source: RetryAfterSeconds, wait: 5 * second},
		{name: "resource provider", request: get,
			response: "429|x-ms-ratelimit-remaining-subscription-reads: 90",
			kind:     Throttled, scope: ScopeEndpoint},
		{name: "lock", request: get,
			response: `429||{"error":{"code":"RetryableErrorDueToAnotherOperation"}}`,
			kind:     Throttled, scope: ScopeResource},
	})
}

func TestCosmos(t *testing.T) {
	checkReadings(t, NewSet(), "Cosmos DB", []reading{
		{name: "partition", request: "POST a.documents.azure.com/dbs/d/colls/c/docs|x-ms-documentdb-partitionkey: [1]",
			response: "429|x-ms-retry-after-ms: 80",
			kind:     Throttled, scope: ScopeBucket, source: WaitField, wait: 80 * milli},
	})
}
