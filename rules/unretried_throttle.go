package rules

import (
	"retrylint/analyze"
	"retrylint/analyze/attempt"
)

var unretriedThrottle = &analyze.Rule{
	ID:      "unretried-throttle",
	Level:   analyze.Note,
	Summary: "A temporary throttle is never retried.",
	Why:     "The request would have succeeded a little later. Giving up can be right, but is often an unhandled case.",
	Quiet:   "Permanent errors, and a capture that ends before the wait does.",
	Fix:     "Retry after the wait, unless the result is no longer needed.",
	Wrong:   `get(url).raise_for_status()`,
	Right: `session.mount("https://", HTTPAdapter(max_retries=Retry(total=3)))
session.get(url).raise_for_status()`,
	Source: graphThrottles,
	Check:  checkUnretriedThrottle,
}

func checkUnretriedThrottle(call *analyze.Call) *analyze.Violation {
	throttle := call.First
	if throttle.IsItem || !abandoned(call) || !outlived(throttle, call.CaptureUntil.Sub(throttle.Deadline())) {
		return nil
	}
	violation := blameAttempt(throttle, analyze.Likely, "The request was never sent again after %s, which was temporary.", failureOf(throttle))
	return doubtIf(call.MayGoOnUnseen() || call.Renewals > 0 || throttle.Body == attempt.UnrecordedBody, violation)
}
