package sdk

var httpLibraries = []Library{
	{
		Name: "got", Source: "got 14.6.6 and 16.3.2", Tokens: []string{"sindresorhus/got"},
		Jitters: true, Waits: growing(1, 2, 1024).plus(0, 0.1), Fixes: Fixes{Attempts: "retry.limit"},
	},
	{Name: "axios", Source: "axios-retry 4.5.0", Tokens: []string{"axios/"}, Advice: Fixes{
		PlainHTTP: true,
		Backoff:   "Double the wait after each failure, with jitter and a cap. If the retries are axios-retry's, set retryDelay: exponentialDelay.",
		Hint:      "Wait at least as long as the server asks. If the retries are axios-retry's, use retryDelay: exponentialDelay; a custom one drops Retry-After.",
		Unsafe:    "Send one Idempotency-Key on every attempt. If the retries are axios-retry's, you can also leave POST out of retryCondition.",
	}},
	{Name: "requests", Source: "urllib3 2.8.0", Tokens: []string{"python-requests/"}, Retrier: "urllib3", Fixes: urllib3Fixes, Advice: urllib3Advice},
	{Name: "urllib3", Source: "urllib3 2.8.0", Tokens: []string{"python-urllib3/"}, Retrier: "urllib3", Fixes: urllib3Fixes, Advice: urllib3Advice},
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

var urllib3Fixes = Fixes{
	PlainHTTP: true,
	Hint:      "Leave respect_retry_after_header on in urllib3's Retry; it covers the methods in allowed_methods.",
	Backoff:   "Use urllib3's Retry(backoff_factor=1, backoff_jitter=1); the default factor is 0.",
	Jitter:    "Set backoff_jitter in urllib3's Retry.",
}

// urllib3Advice is for a capture, which does not show whose loop it is.
var urllib3Advice = Fixes{
	PlainHTTP: true,
	Hint:      "Wait at least as long as the server asks. If the retries are urllib3's, leave respect_retry_after_header on.",
	Backoff:   "Double the wait after each failure, with jitter and a cap. If the retries are urllib3's, set backoff_factor and backoff_jitter.",
	Jitter:    "Draw each wait at random from zero to its bound. If the retries are urllib3's, set backoff_jitter.",
}
