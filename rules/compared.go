package rules

import "retrylint/analyze"

// compareMissingBackoff catches a loop with no sleep on a machine so busy that
// no one run shows it.
func compareMissingBackoff(c *analyze.Comparison) *analyze.Violation {
	retries := c.Retries
	if c.FlatRuns == 0 || len(retries) < 2 {
		return nil
	}
	violation := blame(retries, "Retried %s after %s with waits that do not grow, over %d runs.",
		times(len(retries)), failureOf(retries[0].After), c.FlatRuns)
	violation.Fix = fixesFor(retries).Backoff
	return violation
}

// compareUnboundedRetries catches a loop that the wire alone cannot tell from a poll.
func compareUnboundedRetries(c *analyze.Comparison) *analyze.Violation {
	if !c.Once {
		return nil
	}
	return checkUnboundedRetries(c.Call)
}
