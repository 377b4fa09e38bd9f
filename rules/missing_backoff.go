package rules

import (
	"slices"
	"time"

	"retrylint/analyze"
	"retrylint/analyze/backoff"
	"retrylint/analyze/link"
	"retrylint/provider"
	"retrylint/timeline"
)

// noPause is so short that two in a row cannot be jitter: full jitter from a
// second gives that once in 20,000 calls.
const noPause = 10 * time.Millisecond

var missingBackoff = &analyze.Rule{
	ID:      "missing-backoff",
	Level:   analyze.Error,
	Summary: "With no hint from the server, retries come at once, at a fixed interval, or with a backoff that collapses.",
	Why: "A server that is overloaded recovers only if its load falls. Clients that retry at a constant rate keep " +
		"the load up, and spend all their attempts within the first moments of the trouble.",
	Quiet: "Exponential backoff with any kind of jitter, a plateau after growth, one immediate retry followed by " +
		"growth, a recognised SDK on its own jittered schedule, and polls.",
	Fix: "Double the wait after each failure, with jitter and a cap.",
	Wrong: `for attempt in range(5):
    if send().ok:
        break
    time.sleep(1)`,
	Right: `for attempt in range(5):
    if send().ok:
        break
    time.sleep(random.uniform(0, min(30, 2 ** attempt)))`,
	Source:  openAILimits,
	OnWaits: true,
	Check:   checkMissingBackoff,
	Compare: compareMissingBackoff,
}

func checkMissingBackoff(call *analyze.Call) *analyze.Violation {
	if violation := checkCollapse(call); violation != nil {
		return violation
	}
	retries := flatRetries(call)
	if retries == nil {
		return nil
	}
	waits := link.ScheduleOf(retries)
	var violation *analyze.Violation
	if usual := waits.Median(); (backoff.Schedule{usual}).Immediate() {
		violation = blame(retries, "Retried %s after %s with no pause.", times(len(retries)), failureOf(retries[0].After))
	} else {
		violation = blame(retries, "Retried %s after %s with a fixed wait of %s.", times(len(retries)), failureOf(retries[0].After), duration(usual))
	}
	violation.Fix = fixesFor(retries).Backoff
	if retries[0].After.Signal.BadRetryAfter != "" {
		violation.Cause = "Retry-After could not be read, and the client has no backoff to fall back on."
	}
	if slices.Max(waits) > noPause {
		usually := analyze.Never
		if len(waits) <= call.BackoffWaits {
			usually = analyze.Seldom
		}
		violation.ByChance = oddsOf(waits, usually)
	}
	return violation
}

const (
	overflowCause = "the wait overflows, or is no longer a number, once the attempt count is high."
	overflowFix   = "Cap the exponent before you shift or multiply, and then cap the wait."
)

// checkCollapse finds a backoff that grew and then fell to no wait.
func checkCollapse(call *analyze.Call) *analyze.Violation {
	if call.Poll || len(call.Retries) < 2 {
		return nil
	}
	retries := slices.DeleteFunc(call.OwnRetries(), isReconnect)
	waits := link.ScheduleOf(retries)
	from, to, collapses := waits.Collapse()
	if !collapses {
		return nil
	}
	violation := blame(retries[from:to], "The wait grew to %s, and then fell to no pause for %d retries.",
		duration(slices.Max(waits[:from])), retries[to-1].Number-retries[from].Number+1)
	violation.Cause, violation.Fix = overflowCause, overflowFix
	return violation
}

// isReconnect picks out the retries that reconnect-storm judges.
func isReconnect(r link.Retry) bool { return r.After.Unanswered() && r.After.Channel != provider.Call }

// flatRetries returns the retries that show no backoff, or nil if there is one.
func flatRetries(call *analyze.Call) []link.Retry {
	if call.Poll || len(call.Retries) < 2 {
		return nil
	}
	// Resending after a drop is how clients get past a stale connection.
	retries := slices.DeleteFunc(call.OwnRetries(), func(r link.Retry) bool { return r.After.Outcome == timeline.Dropped || isReconnect(r) })
	if len(retries) < 2 || onOwnJitter(retries) {
		return nil
	}
	waits := link.ScheduleOf(retries)
	if len(waits) >= call.BackoffWaits && waits.MostlyFlat() {
		return retries
	}
	throttled := retries[0].After.Signal.Kind == provider.Throttled && retries[1].After.Signal.Kind == provider.Throttled
	if len(waits) == 2 && throttled && slices.Max(waits) < noPause {
		return retries
	}
	return nil
}
