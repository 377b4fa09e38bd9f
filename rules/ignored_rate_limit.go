package rules

import (
	"retrylint/analyze"
	"retrylint/provider"
)

var ignoredRateLimit = &analyze.Rule{
	ID:      "ignored-rate-limit",
	Level:   analyze.Warning,
	Summary: "A request is sent after a success said that nothing remains until a reset.",
	Why:     "The rate-limit headers gave notice of the throttle. A client that reads them never has to meet it.",
	Quiet: "Requests that were already under way, and headers that say when a refilling bucket is full again, " +
		"unless the request was then throttled.",
	Fix: "When a response says that 0 remain, wait for the reset before the next request.",
	Wrong: `for page in pages:
    response = get(page)`,
	Right: `for page in pages:
    response = get(page)
    if response.headers.get("RateLimit-Remaining") == "0":
        time.sleep(int(response.headers["RateLimit-Reset"]))`,
	Source: gitHubLimits,
	Check:  checkIgnoredRateLimit,
}

func checkIgnoredRateLimit(call *analyze.Call) *analyze.Violation {
	stated := call.First.ActiveWait
	if stated == nil || stated.Signal.Kind.IsThrottle() || !stated.Signal.Hint.IsReset() {
		return nil
	}
	if stated.Signal.Hint.Source == provider.BucketFull && call.First.Signal.Kind != provider.Throttled {
		return nil
	}
	return intrusion(call, "A request went out %s after a response said that none remain for %s.")
}
