package sdk

import "time"

const googleDiscovery = "google-api-python-client"

var (
	awsAttempts = Fixes{Attempts: "AWS_MAX_ATTEMPTS", Off: "AWS_MAX_ATTEMPTS=1"}

	cutsAWSHint = Shortfall{
		does: "cuts x-amz-retry-after to its own backoff plus 5 s",
		when: func(r EarlyRetry) bool { return r.Field == "x-amz-retry-after" && r.Pause >= awsLeeway },
	}
	botocoreShortfalls = []Shortfall{cutsAWSHint, {
		does: "reads x-amz-retry-after only with AWS_NEW_RETRIES_2026=true",
		fix:  "Set AWS_NEW_RETRIES_2026=true, which obeys it up to the SDK's own backoff plus 5 s.",
		when: func(r EarlyRetry) bool { return r.Field == "x-amz-retry-after" },
	}, ignoresHints}
)

// awsLeeway is the most that a hint adds to an AWS SDK's backoff.
const awsLeeway = 5 * time.Second

var cloudSDKs = []Library{
	{
		// Not marked as jittering: the default mode doubles exactly for DynamoDB.
		Name: "botocore", Source: "botocore 1.43.107", Tokens: []string{"botocore/", "boto3/"}, Shortfalls: botocoreShortfalls,
		Fixes: awsAttempts.Or(Fixes{Jitter: "Set AWS_RETRY_MODE=standard, which uses full jitter."}),
	},
	{
		Name: "aws-cli", Source: "aws/aws-cli#9583; botocore's standard mode", Tokens: []string{"aws-cli/"},
		Jitters: true, Shortfalls: botocoreShortfalls, Fixes: awsAttempts,
	},
	{
		Name: "aws-sdk-js", Source: "@smithy/core 3.44.0", Tokens: []string{"aws-sdk-js/"}, Jitters: true,
		Fixes:      Fixes{Attempts: "maxAttempts", Off: "maxAttempts: 1"},
		Shortfalls: []Shortfall{{does: "cuts hints to its own backoff plus 5 s", when: func(r EarlyRetry) bool { return r.Pause >= awsLeeway }}},
	},
	{
		Name: "aws-sdk-go", Source: "aws-sdk-go-v2 1.51.2", Tokens: []string{"aws-sdk-go-v2/"}, Jitters: true, Fixes: awsAttempts,
		Shortfalls: []Shortfall{cutsAWSHint, {does: ignoresHints.does, when: isRetryAfter}},
	},
	{Name: "aws-sdk-java", Source: "aws/aws-sdk-java-v2 07ca27cb, for its jitter alone", Tokens: []string{"aws-sdk-java/"}, Jitters: true},
	{
		Name: "azure-go", Source: "azcore 1.24.1", Tokens: []string{"azsdk-go-"}, Jitters: true, Attempts: 4,
		Waits: exactly(0.8, 2.4, 5.6, 12, 24.8, 50.4).times(0.8, 1.3),
		Fixes: Fixes{Attempts: "RetryOptions.MaxRetries (-1 for none; 0 means 3)", Off: "RetryOptions.MaxRetries: -1"},
	},
	{
		Name: "azure-storage-python", Source: "azure-storage-blob 12.31.0", Tokens: []string{"azsdk-python-storage-"},
		Jitters: true, GrowsSlowly: true, Attempts: 4, Waits: exactly(18, 24, 42, 96).plus(-3, 3), Skips429: true,
		Shortfalls: []Shortfall{ignoresHints}, Fixes: Fixes{Attempts: "retry_total", Off: "retry_total=0"},
	},
	{
		Name: "azure-python", Source: "azure-core 1.41.0", Tokens: []string{"azsdk-python-"}, Attempts: 4,
		Waits:  append(exactly(0), growing(1.6, 2, 120)...),
		Fixes:  Fixes{Attempts: "retry_total", Off: "retry_total=0", Jitter: "This is the SDK's own schedule; pass a retry_policy that adds jitter."},
		Advice: Fixes{Backoff: "Leave retries to the SDK, with retry_backoff_factor above 0."},
	},
	{
		Name: "azure-storage-js", Source: "@azure/storage-blob 12.32.0", Tokens: []string{"azsdk-js-azure-storage-", "azsdk-js-storage"},
		Attempts: 4, Waits: exactly(0, 4, 12, 28, 60, 120), Skips429: true, Shortfalls: []Shortfall{ignoresHints},
		Fixes: Fixes{Attempts: "retryOptions.maxTries", Off: "retryOptions.maxTries: 1"},
	},
	{
		Name: "azure-js", Source: "@azure/core-rest-pipeline 1.24.0", Tokens: []string{"core-rest-pipeline/"},
		Jitters: true, Attempts: 4, Waits: growing(1, 2, 64).times(0.5, 1), Skips429: true,
		Fixes: Fixes{Attempts: "retryOptions.maxRetries", Off: "retryOptions.maxRetries: 0"},
	},
	{
		Name: "kiota-dotnet", Source: "microsoft/kiota-dotnet f5266e2", Tokens: []string{"kiota-dotnet/", "graph-dotnet/"},
		Attempts: 4, Shortfalls: []Shortfall{cutsHints(180)},
		Fixes: Fixes{
			Attempts: "RetryHandlerOption.MaxRetry", Off: "RetryHandlerOption.MaxRetry = 0",
			Jitter: "This is the SDK's own schedule; replace its RetryHandler with one that adds jitter.",
		},
	},
	{
		Name: "graph-js", Source: "microsoft-graph-client 3.0.7, kiota-http-fetchlibrary 1.0.0-preview.109",
		Tokens: []string{"graph-js/", "kiota-typescript/"}, Jitters: true, GrowsSlowly: true, Attempts: 4,
		Shortfalls: []Shortfall{cutsHints(180)}, Fixes: Fixes{Attempts: "maxRetries", Off: "maxRetries: 0 in the retry handler's options"},
	},
	{
		Name: "kiota-python", Source: "microsoft/kiota-python 8c6d475", Tokens: []string{"kiota-python/", "graph-python"},
		Jitters: true, GrowsSlowly: true, Attempts: 4, Fixes: pythonRetries,
	},
	{
		Name: "kiota-go", Source: "kiota-http-go 1.5.6", Tokens: []string{"kiota-go/", "graph-go"}, Jitters: true, Attempts: 4,
		Fixes: Fixes{Attempts: "MaxRetries (to 1 at least; 0 means 3)", Off: "a ShouldRetry that returns false"},
	},
	{
		Name: "google-cloud-python", Source: "googleapis/python-storage and python-api-core", Tokens: []string{"gcloud-python/"},
		Jitters: true, Waits: growing(1, 2, 60).times(0, 1), Shortfalls: []Shortfall{ignoresHints},
		Fixes: Fixes{Attempts: "retry=Retry(...)", Off: "retry=None"},
	},
	{
		Name: googleDiscovery, Source: "google-api-python-client 2.193.0",
		Advice: Fixes{Backoff: "Pass num_retries to execute(), which backs off with jitter."},
	},
}
