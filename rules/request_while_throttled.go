package rules

import (
	"retrylint/analyze"
	"retrylint/provider"
)

var requestWhileThrottled = &analyze.Rule{
	ID:      "request-while-throttled",
	Level:   analyze.Warning,
	Summary: "New requests go into a limit during the wait that the server asked for.",
	Why: "A limit belongs to the caller, not to one request. While one call waits, the others are refused too, " +
		"and where refused requests count they keep the limit spent.",
	Quiet: "Another key, host, model or GitHub resource, and requests that were already under way. Where the " +
		"API does not say how far its limit reaches, another endpoint counts only if it is throttled too.",
	Fix: "Share the wait: hold every request to this limit until it is over.",
	Wrong: `if response.status_code == 429:
    time.sleep(wait)  # only this worker waits`,
	Right: `if response.status_code == 429:
    gate.close_for(wait)
gate.wait()  # every worker, before every request`,
	Source: gitHubLimits,
	Check:  checkRequestWhileThrottled,
}

func checkRequestWhileThrottled(call *analyze.Call) *analyze.Violation {
	stated := call.First.ActiveWait
	if stated == nil || stated.Signal.Kind != provider.Throttled {
		return nil
	}
	violation := intrusion(call, "A new request went out %s after the server asked for a wait of %s.")
	violation.Cause = "only the throttled call waits, if any does."
	return doubtIf(refills(call, stated.Signal.Hint) || stated.Signal.Hint.Source == provider.GuessedReset && call.First.Succeeded(), violation)
}
