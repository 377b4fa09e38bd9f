package rules

import (
	"cmp"
	"time"

	"retrylint/analyze"
	"retrylint/analyze/link"
	"retrylint/provider"
)

// topUpTime is long enough for a person to have added credit.
const topUpTime = time.Minute

var quotaRetry = &analyze.Rule{
	ID:      "quota-retry",
	Level:   analyze.Error,
	Summary: "A call is retried after an error that waiting cannot fix.",
	Why: "Spent credits, a spend limit or a daily quota often arrive as a 429, just like a passing rate limit. " +
		"No retry can succeed, and the loop hides the one message that tells a person what to do. " +
		"One run of a recognised SDK's own loop is only a warning, since the SDK decides that.",
	Quiet: `Per-minute limits that merely say "quota", and a retry after the time that the server named.`,
	Fix:   "Read the error's code, and stop at once when waiting cannot help.",
	Wrong: `except openai.RateLimitError:
    time.sleep(backoff(attempt))`,
	Right: `except openai.RateLimitError as error:
    if error.type == "insufficient_quota":
        raise
    time.sleep(backoff(attempt))`,
	Source: openAILimits,
	Check:  checkQuotaRetry,
}

func checkQuotaRetry(call *analyze.Call) *analyze.Violation {
	retries := call.Where(func(r link.Retry) bool {
		waitedItOut := r.After.Signal.Hint.Stated >= topUpTime && r.Early() <= call.Tolerance
		return r.After.Signal.Kind == provider.QuotaSpent && !waitedItOut
	})
	if len(retries) == 0 {
		return nil
	}
	first := retries[0]
	violation := blame(retries, "Retried %s after an error that waiting cannot fix: %s.",
		times(len(retries)), cmp.Or(first.After.Signal.Reason, "quota spent"))
	// That this error is permanent has no source to confirm it.
	violation.Milder = first.After.Signal.Unconfirmed && !first.After.Hinted()
	if client := first.Next.SDK; isOneSDKRun(call, retries) {
		violation.Milder = true
		violation.Cause = client.String() + " retries by status and does not read the error; this is the SDK's own behaviour."
		violation.Fix = "Do not retry this error again in your own code."
		if client.Fixes.Off != "" {
			violation.Fix += " To spare the SDK's retries too, use " + client.Fixes.Off + "."
		}
	}
	toppedUp := first.Next.Succeeded() && first.Wait() > topUpTime
	return doubtIf(toppedUp, violation)
}

func isOneSDKRun(call *analyze.Call, retries []link.Retry) bool {
	attempts := call.First.SDK.Attempts
	return attempts > 0 && inSDKLoop(retries) && (call.Last().Counted || call.Attempts <= attempts)
}
