package sdk

var httpLibraries = []Library{
	{
		Name: "got", Source: "got 14.6.6 and 16.3.2", Tokens: []string{"sindresorhus/got"},
		Jitters: true, Waits: growing(1, 2, 1024).plus(0, 0.1), Fixes: Fixes{Attempts: "retry.limit"},
	},
	{Name: "axios", Source: "axios-retry 4.5.0", Tokens: []string{"axios/"}, Advice: Fixes{
		PlainHTTP: true,
		Backoff:   "With axios-retry, set retryDelay: exponentialDelay; the default is no delay.",
		Hint:      "With axios-retry, use retryDelay: exponentialDelay; a custom retryDelay drops Retry-After.",
		Unsafe:    "Send one Idempotency-Key on every attempt, or leave POST out of axios-retry's retryCondition.",
	}},
	{Name: "requests", Source: "urllib3 2.8.0", Tokens: []string{"python-requests/"}, Advice: urllib3Advice},
	{Name: "urllib3", Source: "urllib3 2.8.0", Tokens: []string{"python-urllib3/"}, Advice: urllib3Advice},
	{Name: "httpx", Source: "httpx2 2.13.1, for the name alone", Tokens: []string{"python-httpx/", "python-httpx2/"}},
	{
		// PycURL and Guzzle name curl further on in their agents.
		Name: "curl", Source: "curl 7.88.1", Tokens: []string{"^ curl/"}, Command: true, Waits: growing(1, 2, 600),
		Fixes: Fixes{
			PlainHTTP: true,
			Attempts:  "--retry", Backoff: "Use --retry without --retry-delay, so that curl doubles its wait.",
			Jitter:    "This is curl's own schedule; where many copies run, retry in a loop with a random sleep.",
			Permanent: "Drop --retry-all-errors: --retry alone repeats only errors that can pass.",
		},
	},
}

var urllib3Advice = Fixes{
	PlainHTTP: true,
	Hint:      "Retry with urllib3's Retry(total=3) and leave respect_retry_after_header on; it covers the methods in allowed_methods.",
	Backoff:   "Use urllib3's Retry(backoff_factor=1, backoff_jitter=1); the default factor is 0.",
	Jitter:    "Set backoff_jitter in urllib3's Retry.",
}
