package sdk

import "time"

const (
	discards = "discards hints above %s and uses its own short backoff"
	cuts     = "cuts hints to %s"

	retryYourself = "and retry in your own code, waiting as long as the server asks."
)

// catalog is searched in order, so an SDK comes before the HTTP library that
// it is built on. Tokens are in lower case.
var catalog = []Library{
	{
		Name: "openai-python", Tokens: []string{"openai/python "}, Jitters: true, Attempts: 3,
		HintLimit: time.Minute, PastLimit: discards, HintLimitUntil: "2.52.0",
		Fixes: Fixes{Attempts: "max_retries", Hint: "Upgrade to openai 2.52.0 or later, or set max_retries=0 " + retryYourself},
	},
	{
		Name: "openai-node", Tokens: []string{"openai/js "}, Jitters: true, Attempts: 3,
		HintLimit: time.Minute, PastLimit: discards,
		Fixes: Fixes{Attempts: "maxRetries", Hint: "Set maxRetries: 0 " + retryYourself},
	},
	{
		Name: "anthropic-python", Tokens: []string{"anthropic/python ", "anthropicbedrock/python ", "anthropicvertex/python "},
		Jitters: true, Attempts: 3, HintLimit: time.Minute, PastLimit: discards,
		Fixes: Fixes{Attempts: "max_retries", Hint: "Set max_retries=0 " + retryYourself},
	},
	{Name: "anthropic-typescript", Tokens: []string{"anthropic/js "}, Jitters: true, Attempts: 3, Fixes: Fixes{Attempts: "maxRetries"}},
	{Name: "openai-go", Tokens: []string{"openai/go "}, Jitters: true, Attempts: 3, Fixes: Fixes{Attempts: "option.WithMaxRetries"}},
	{Name: "anthropic-go", Tokens: []string{"anthropic/go "}, Jitters: true, Attempts: 3, Fixes: Fixes{Attempts: "option.WithMaxRetries"}},
	{
		Name: "kiota-dotnet", Tokens: []string{"kiota-dotnet/", "graph-dotnet/"}, Attempts: 4,
		HintLimit: 3 * time.Minute, PastLimit: cuts,
		Fixes: Fixes{
			Attempts: "RetryHandlerOption.MaxRetry", Hint: "Set RetryHandlerOption.MaxRetry to 0 " + retryYourself,
			Jitter: "This is the SDK's own schedule; replace its RetryHandler with one that adds jitter.",
		},
	},
	{
		Name: "graph-js", Tokens: []string{"graph-js/", "kiota-typescript/"}, Jitters: true, GrowsSlowly: true, Attempts: 4,
		HintLimit: 3 * time.Minute, PastLimit: cuts,
		Fixes: Fixes{Attempts: "maxRetries", Hint: "Set the retry handler's maxRetries to 0 " + retryYourself},
	},
	{Name: "kiota-python", Tokens: []string{"kiota-python/", "graph-python"}, Jitters: true, GrowsSlowly: true, Attempts: 4, Fixes: Fixes{Attempts: "max_retries"}},
	{Name: "kiota-go", Tokens: []string{"kiota-go/", "graph-go"}, Jitters: true, Attempts: 4, Fixes: Fixes{Attempts: "MaxRetries"}},
	{
		// Not marked as jittering: the default mode doubles exactly for DynamoDB.
		Name: "botocore", Tokens: []string{"botocore/", "boto3/"}, IgnoresHints: true,
		Fixes: Fixes{
			Attempts: "AWS_MAX_ATTEMPTS", Hint: "Set AWS_MAX_ATTEMPTS=1 " + retryYourself,
			Jitter: "Set AWS_RETRY_MODE=standard, which uses full jitter.",
		},
	},
	{Name: "aws-sdk-js", Tokens: []string{"aws-sdk-js/"}, Jitters: true, Fixes: Fixes{Attempts: "maxAttempts", Hint: "Set maxAttempts: 1 " + retryYourself}},
	{Name: "aws-sdk-go", Tokens: []string{"aws-sdk-go-v2/"}, Jitters: true, Fixes: Fixes{Attempts: "AWS_MAX_ATTEMPTS"}},
	{Name: "aws-sdk-java", Tokens: []string{"aws-sdk-java/"}, Jitters: true, Fixes: Fixes{Attempts: "AWS_MAX_ATTEMPTS"}},
	{Name: "azure-go", Tokens: []string{"azsdk-go-"}, Jitters: true, Attempts: 4, Fixes: Fixes{Attempts: "RetryOptions.MaxRetries"}},
	{
		Name: "azure-python", Tokens: []string{"azsdk-python-"}, Attempts: 4,
		Fixes: Fixes{
			Attempts: "retry_total", Backoff: "Set retry_backoff_factor above 0.",
			Jitter: "This is the SDK's own schedule; pass a retry_policy that adds jitter.",
		},
	},
	{
		Name: "google-genai", Tokens: []string{"google-genai-sdk/"}, Jitters: true, Attempts: 5, IgnoresHints: true,
		Fixes: Fixes{Attempts: "HttpRetryOptions.attempts", Hint: "Set HttpRetryOptions.attempts to 1 " + retryYourself},
	},
	{
		Name: "google-cloud-python", Tokens: []string{"gcloud-python/"}, Jitters: true, IgnoresHints: true,
		Fixes: Fixes{Attempts: "retry=Retry(...)", Hint: "Pass retry=None " + retryYourself},
	},
	{
		Name: "google-api-python-client", Tokens: []string{"google-api-python-client/"}, Jitters: true, IgnoresHints: true,
		Fixes: Fixes{Attempts: "num_retries", Hint: "Pass num_retries=0 " + retryYourself},
	},
	{
		Name: "stripe-python", Tokens: []string{"stripe/v1 pythonbindings/"}, Jitters: true, Attempts: 3,
		Fixes: Fixes{Attempts: "max_network_retries", Unsafe: "Pass one idempotency_key to every attempt, or leave retries to max_network_retries."},
	},
	{
		Name: "stripe-node", Tokens: []string{"stripe/v1 nodebindings/"}, Jitters: true, Attempts: 3, IgnoresHints: true,
		Fixes: Fixes{Attempts: "maxNetworkRetries", Unsafe: "Pass one idempotencyKey to every attempt, or leave retries to maxNetworkRetries."},
	},
	{
		Name: "octokit", Tokens: []string{"octokit.js/", "octokit-rest.js/", "octokit-core.js/"},
		Fixes: Fixes{
			Attempts: "retry.retries", Hint: "Add @octokit/plugin-throttling: plugin-retry alone never reads Retry-After.",
			Jitter: "plugin-retry waits 1, 4 and 9 s with no jitter; give retry.retryAfterBaseValue a random part.",
			Unsafe: "Pass request: {retries: 0} on writes, since plugin-retry resends any method.",
		},
	},
	{Name: "go-github", Tokens: []string{"go-github/"}, Fixes: Fixes{Hint: "Wait for RateLimitError.Rate.Reset or AbuseRateLimitError.RetryAfter."}},
	{Name: "client-go", Tokens: []string{" kubernetes/"}, Fixes: Fixes{Attempts: "Request.MaxRetries"}},
	{Name: "grpc-go", Tokens: []string{"grpc-go/"}, Fixes: Fixes{
		Attempts: "maxAttempts", Hint: "Use a retryPolicy in the service config, which obeys pushback.",
		Backoff: "Use a retryPolicy in the service config, which backs off with jitter.",
	}},
	{Name: "got", Tokens: []string{"sindresorhus/got"}, Jitters: true, Fixes: Fixes{Attempts: "retry.limit"}},
	{Name: "axios", Tokens: []string{"axios/"}, Fixes: Fixes{
		PlainHTTP: true,
		Attempts:  "axios-retry's retries", Backoff: "With axios-retry, set retryDelay: exponentialDelay; the default is no delay.",
		Hint:   "With axios-retry, use retryDelay: exponentialDelay; a custom retryDelay drops Retry-After.",
		Unsafe: "Send one Idempotency-Key on every attempt, or leave POST out of axios-retry's retryCondition.",
	}},
	{Name: "requests", Tokens: []string{"python-requests/"}, Fixes: urllib3Fixes},
	{Name: "urllib3", Tokens: []string{"python-urllib3/"}, Fixes: urllib3Fixes},
	{Name: "httpx", Tokens: []string{"python-httpx/"}},
	{Name: "curl", Tokens: []string{"curl/"}, Fixes: Fixes{
		PlainHTTP: true,
		Attempts:  "--retry", Backoff: "Use --retry without --retry-delay, so that curl doubles its wait.",
		Jitter:    "This is curl's own schedule; where many copies run, retry in a loop with a random sleep.",
		Permanent: "Drop --retry-all-errors: --retry alone repeats only errors that can pass.",
	}},
}

var urllib3Fixes = Fixes{
	PlainHTTP: true,
	Attempts:  "Retry(total=...)",
	Hint:      "Retry with urllib3's Retry(total=3) and leave respect_retry_after_header on; it covers the methods in allowed_methods.",
	Backoff:   "Use urllib3's Retry(backoff_factor=1, backoff_jitter=1); the default factor is 0.",
	Jitter:    "Set backoff_jitter in urllib3's Retry.",
}
