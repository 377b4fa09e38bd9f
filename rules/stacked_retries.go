package rules

import (
	"cmp"

	"retrylint/analyze"
	"retrylint/analyze/link"
)

var stackedRetries = &analyze.Rule{
	ID:      "stacked-retries",
	Level:   analyze.Warning,
	Summary: "A retry loop wraps an SDK that already retries.",
	Why:     "The attempts multiply: three of yours around three of the SDK's make nine, and the SDK's backoff starts over each time.",
	Quiet:   "The same request made again after a success, and an outer loop around an SDK whose own retries are off.",
	Fix:     "Retry in one layer only.",
	Wrong: `client = OpenAI()

@retry(stop=stop_after_attempt(3))
def ask(): ...`,
	Right:  `client = OpenAI(max_retries=4)`,
	Source: openAILimits,
	Check:  checkStackedRetries,
}

func checkStackedRetries(call *analyze.Call) *analyze.Violation {
	restarts := call.Where(link.Retry.Restarts)
	if call.Poll || len(restarts) == 0 {
		return nil
	}
	client := call.First.SDK
	violation := blame(restarts, "The SDK's attempt counter started over %s on a call that had not succeeded: %d attempts in all.",
		times(len(restarts)), call.Attempts)
	violation.Cause = "a retry loop wraps that of " + cmp.Or(client.String(), "the SDK") + "."
	if client.Fixes.Off != "" {
		violation.Fix = "Retry in one layer only: drop the outer loop, or turn the SDK's retries off with " + client.Fixes.Off + "."
	}
	return violation
}
