package rules

import (
	"retrylint/analyze"
	"retrylint/analyze/attempt"
	"strconv"
)

const emptiedCause = "the body is a stream that was not rewound."

var droppedRequest = &analyze.Rule{
	ID:      "dropped-request",
	Level:   analyze.Error,
	Summary: "A request is lost to a short throttle, and the command exits 0 or carries on.",
	Why: "The work is not done and nothing says so: a page is missing from an export, a record is never written, " +
		"or an error's text is stored as data. Only probe can see this, since it knows that the request succeeds " +
		"in a run in which nothing goes wrong.",
	Quiet: "A retry that carries more items, a fallback that did the work, a poll's next round, a request that fails " +
		"without faults too, and a client that waited and was refused again until its attempts ran out.",
	Fix: "Check each response's status. Retry a throttle after its wait, and fail if the request never gets through.",
	Wrong: `for record in records:
    post(url, json=record)`,
	Right: `retry = Retry(total=5, status_forcelist=[429], allowed_methods=None, backoff_factor=0.5)
session.mount("https://", HTTPAdapter(max_retries=retry))
for record in records:
    session.post(url, json=record).raise_for_status()`,
	Source:  graphThrottles,
	Compare: compareDroppedRequest,
}

func compareDroppedRequest(c *analyze.Comparison) *analyze.Violation {
	if !c.Lost || c.Outlasted {
		return nil
	}
	first, last := c.First, c.Last()
	ending, confidence := "exited 0", analyze.Certain
	if c.CarriedOn {
		ending, confidence = "carried on", analyze.Likely
	}
	var violation *analyze.Violation
	switch {
	case c.Emptied:
		violation = blameAttempt(last, confidence, "Retried a %s without the body, and %s.", throttleOf(first), ending)
		violation.Cause, violation.Fix = emptiedCause, emptyRetryBody.Fix
	case c.Attempts == 1:
		violation = blameAttempt(first, confidence, "Never sent the request again after a %s, and %s.", throttleOf(first), ending)
		violation.Cause = "the status is not checked, or its error is swallowed."
	default:
		violation = blameAttempt(last, confidence, "Dropped the request after %d attempts in %s, and %s.",
			c.Attempts, duration(last.Sent.Sub(first.Sent)), ending)
		violation.Cause = hasteOf(c.Retries)
	}
	return violation
}

// throttleOf names a throttle after "a" or "the first".
func throttleOf(a *attempt.Attempt) string {
	if a.Status < 400 {
		return "throttle inside a " + strconv.Itoa(int(a.Status))
	}
	return strconv.Itoa(int(a.Status))
}
