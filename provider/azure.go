package provider

import (
	"net/http"
	"slices"
	"strings"

	"retrylint/timeline"
)

var azureOpenAI = dialect{
	name:   "Azure OpenAI",
	source: "MicrosoftDocs/azure-docs, llm-token-limit-policy.md (2026-04-01)",
	hosts:  []string{".openai.azure.com"},
	shape:  func(a *answer) bool { return strings.Contains(a.request.Path(), "/openai/deployments/") },
	scope:  ScopeBucket,
	refine: func(a *answer, signal *Signal) {
		refineOpenAI(a, signal)
		// API Management answers for a spent quota in front of the deployment.
		if a.status == http.StatusForbidden && strings.Contains(strings.ToLower(a.json.at("message").Str), "quota") {
			if signal.Hint.Source == NoHint {
				signal.stop("quota spent", ScopeBucket)
			} else {
				signal.throttle("quota spent for now")
			}
		}
	},
}

var cosmos = dialect{
	name:   "Cosmos DB",
	source: "Azure/azure-sdk-for-python 0daf9138, for the wait; the scope is unverified",
	hosts:  []string{".documents.azure.com"},
	marks:  []string{"x-ms-request-charge"},
	// The limit is a partition's: the bucket of a POST, or else one document's.
	scope: ScopeResource,
	refine: func(a *answer, signal *Signal) {
		if a.bucket != "" {
			signal.Scope = ScopeBucket
		}
	},
}

var resourceManager = dialect{
	name:   "Azure Resource Manager",
	source: "MicrosoftDocs/azure-docs, request-limits-and-throttling.md (2020-03-24)",
	hosts:  []string{"management.azure.com", "management.usgovcloudapi.net", "management.chinacloudapi.cn"},
	marks:  []string{"x-ms-routing-request-id"},
	shape:  func(a *answer) bool { return slices.ContainsFunc(a.fields, isSubscriptionCounter) },
	// Resource providers throttle too, each by its own rules.
	scope: ScopeEndpoint,
	refine: func(a *answer, signal *Signal) {
		spent := slices.ContainsFunc(a.fields, func(f field) bool { return isSubscriptionCounter(f) && f.value == "0" })
		switch code := a.json.at("error", "code").Str; {
		case code == "RetryableErrorDueToAnotherOperation":
			signal.Reason, signal.Scope = "resource locked", ScopeResource
		case a.bucket != "" && (spent || code == "SubscriptionRequestsThrottled"):
			signal.Scope = ScopeBucket
		}
	},
}

func isSubscriptionCounter(f field) bool {
	return strings.HasPrefix(f.name, "x-ms-ratelimit-remaining-subscription-")
}

// subscriptionBucket tells a subscription's reads, writes and deletes apart.
func subscriptionBucket(method, path string) string {
	subscription, _ := cutSegment(path)
	if method == http.MethodDelete {
		return intern(subscription, "deletes")
	}
	return intern(subscription, access(method))
}

func access(method string) string {
	if methodEffect(method) == Reads {
		return "reads"
	}
	return "writes"
}

var azureStorage = dialect{
	name:   "Azure Storage",
	source: "learn.microsoft.com, scalability targets for Blob Storage; azure-storage-blob 12.31.0",
	hosts:  []string{".blob.core.windows.net", ".dfs.core.windows.net", ".file.core.windows.net", ".queue.core.windows.net"},
	shape:  func(a *answer) bool { return a.field("x-ms-error-code") == "ServerBusy" },
	// The limit that was met may be the account's, or only one partition's.
	scope: ScopeResource,
}

func isAzureStorageRequest(request *timeline.Request) bool {
	return azureStorage.serves(request.Host) || request.Header.Has("x-ms-version") &&
		containsAny(request.Header.Get("user-agent"), "-storage", "-azblob", "-azqueue", "-azfile", "-Storage")
}
