package rules

import (
	"slices"

	"retrylint/analyze"
	"retrylint/analyze/link"
	"retrylint/provider"
)

var unboundedRetries = &analyze.Rule{
	ID:      "unbounded-retries",
	Level:   analyze.Error,
	Summary: "One call makes more than 10 attempts after throttles, server errors or failed connections.",
	Why: "A loop with no limit turns an outage into a hang. Calls pile up behind it, and all of them " +
		"hit the server again the moment that it recovers.",
	Quiet: "Many calls with a few attempts each, polls, and waiting for a 404 to turn into a 200 or for a local server to start. " +
		"Streams, watches and telemetry shippers retry without limit by design, so only their pace is judged.",
	Fix: "Limit the attempts or the total time, and then report the failure.",
	Wrong: `while not send().ok:
    time.sleep(backoff())`,
	Right: `for attempt in range(5):
    if send().ok:
        break
    time.sleep(backoff(attempt))
else:
    raise TimeoutError("gave up after 5 attempts")`,
	Source:  grpcRetries,
	Check:   checkUnboundedRetries,
	Compare: compareUnboundedRetries,
}

func checkUnboundedRetries(call *analyze.Call) *analyze.Violation {
	if call.Poll || call.First.Channel != provider.Call || call.Transient < call.MaxAttempts || withinSDKDefault(call) {
		return nil
	}
	beyond := call.Where(func(r link.Retry) bool { return r.Number > call.MaxAttempts })
	violation := blame(beyond, "One call made %d attempts in %s; the limit is %d.",
		call.Attempts, duration(call.Last().Sent.Sub(call.First.Sent)), call.MaxAttempts)
	switch {
	case slices.ContainsFunc(call.Retries, link.Retry.Restarts):
		violation.Cause = "an outer loop multiplies the SDK's attempts."
	case beyond[0].BySDK() && call.First.SDK.Fixes.Attempts != "":
		violation.Fix = "Lower " + call.First.SDK.Fixes.Attempts + "."
	}
	return violation
}
