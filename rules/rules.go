// Package rules holds the checks, one to a file, each with the text that
// explains it in the terminal, in SARIF and in the docs.
package rules

import (
	"slices"

	"retrylint/analyze"
)

var all = []*analyze.Rule{
	earlyRetry, missingBackoff, quotaRetry, unboundedRetries, reconnectStorm, failsOnThrottle, droppedRequest,
	requestWhileThrottled, ignoredRateLimit, missingJitter, uncappedBackoff, stackedRetries,
	permanentErrorRetry, authLoop, unsafeRetry, emptyRetryBody, earlyRedirect, droppedBatchItem,
	unretriedThrottle, excessiveWait, invalidRetryAfter,
}

// All returns every rule, the gravest first.
func All() []*analyze.Rule { return slices.Clone(all) }

// IDs returns the id of every rule.
func IDs() []string {
	ids := make([]string, len(all))
	for i, rule := range all {
		ids[i] = rule.ID
	}
	return ids
}

// Find returns the rule with an id, or nil.
func Find(id string) *analyze.Rule {
	if i := slices.Index(IDs(), id); i >= 0 {
		return all[i]
	}
	return nil
}
