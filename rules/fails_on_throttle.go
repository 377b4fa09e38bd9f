package rules

import (
	"retrylint/analyze"
	"retrylint/analyze/link"
)

var failsOnThrottle = &analyze.Rule{
	ID:      "fails-on-throttle",
	Level:   analyze.Error,
	Summary: "A command that works without faults fails after a short throttle that passes.",
	Why: "A throttle of a few seconds is an API's ordinary way of sharing itself out. A program that gives up on one, " +
		"or crashes after its retry, fails at random in production, and most often when it is busiest. " +
		"Only probe can see this, since it compares the run with one in which nothing goes wrong.",
	Quiet: "Waits over 10 s, faults that never end, a client that waited and was refused again until its attempts " +
		"ran out, and a command that fails without faults too.",
	Fix:   "Wait as long as the server asks, or back off if it does not say, and send the request again.",
	Wrong: `get(url).raise_for_status()`,
	Right: `retry = Retry(total=5, status_forcelist=[429, 503], backoff_factor=0.5, backoff_jitter=0.5)
session.mount("https://", HTTPAdapter(max_retries=retry))
session.get(url).raise_for_status()`,
	Source:  graphThrottles,
	Compare: compareFailsOnThrottle,
}

func compareFailsOnThrottle(c *analyze.Comparison) *analyze.Violation {
	if c.Failure == "" || c.Outlasted {
		return nil
	}
	first, last := c.First, c.Last()
	var violation *analyze.Violation
	switch {
	case c.Emptied:
		violation = blameAttempt(last, analyze.Certain, "Retried a %s without the body, and then failed (%s).", throttleOf(first), c.Failure)
		violation.Cause, violation.Fix = emptiedCause, emptyRetryBody.Fix
	case c.GotThrough:
		violation = blameAttempt(last, analyze.Likely, "Got through after a %s, but then failed (%s).", throttleOf(first), c.Failure)
		violation.Cause = "the path through the retry leaves something wrong, such as the first response still being used."
		violation.Fix = "Read the command's output under probe --verbose, and handle a retry's response as a first one is handled."
	case c.Attempts == 1:
		violation = blameAttempt(first, analyze.Certain, "Gave up at the first %s, and failed (%s).", throttleOf(first), c.Failure)
	default:
		violation = blameAttempt(last, analyze.Certain, "Used up its %d attempts in %s, and failed (%s).",
			c.Attempts, duration(last.Sent.Sub(first.Sent)), c.Failure)
		violation.Cause = hasteOf(c.Retries)
		violation.Fix = fixesFor(c.Retries).Hint
	}
	return violation
}

// hasteOf says why retries that were all refused had no chance.
func hasteOf(retries []link.Retry) string {
	if retries[0].After.Hinted() {
		return "every retry came before the wait was over."
	}
	return "it retries with no pause, so a throttle has no time to pass."
}
