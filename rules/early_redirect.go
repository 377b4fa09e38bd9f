package rules

import (
	"retrylint/analyze"
	"retrylint/provider"
)

var earlyRedirect = &analyze.Rule{
	ID:      "early-redirect",
	Level:   analyze.Warning,
	Summary: "A redirect with Retry-After is followed before the time.",
	Why: "On a 3xx, Retry-After is the least time before the new location is to be asked. " +
		"Servers use it for results that are not ready yet, and most HTTP libraries follow at once.",
	Quiet: "Retry-After: 0, and redirects without the header.",
	Fix:   "Turn off automatic redirects for this call, wait, and then follow Location.",
	Wrong: `response = get(url)`,
	Right: `response = get(url, allow_redirects=False)
if response.is_redirect:
    time.sleep(int(response.headers.get("Retry-After", 0)))
    response = get(response.headers["Location"])`,
	Source: retryAfterSpec,
	Check:  checkEarlyRedirect,
}

func checkEarlyRedirect(call *analyze.Call) *analyze.Violation {
	redirect := call.First.ActiveWait
	if redirect == nil || redirect.Signal.Kind != provider.Redirect || redirect.Signal.Hint.IsReset() || call.First.EarlyFor(redirect) <= call.Tolerance {
		return nil
	}
	return intrusion(call, "The redirect was followed after %s, but the server asked for %s.")
}
