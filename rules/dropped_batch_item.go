package rules

import (
	"time"

	"retrylint/analyze"
	"retrylint/analyze/attempt"
	"retrylint/provider"
)

// unhintedGrace is how long a client may take over a throttle with no hint.
const unhintedGrace = 10 * time.Second

var droppedBatchItem = &analyze.Rule{
	ID:      "dropped-batch-item",
	Level:   analyze.Warning,
	Summary: "An item throttled inside a successful batch is never sent again.",
	Why: "A $batch answers 200 even when some of its items are throttled, and the SDKs retry only the outer request. " +
		"A client that does not look inside loses those items without any error.",
	Quiet: "A capture that ends before the item's wait does, and items resent under other ids or on their own.",
	Fix:   "Check the status of each item, and resend the throttled ones after their Retry-After.",
	Wrong: `results = post(batch_url, json=batch).json()["responses"]`,
	Right: `results = post(batch_url, json=batch).json()["responses"]
throttled = [item for item in results if item["status"] == 429]
resend_after_wait(throttled)`,
	Source: graphThrottles,
	Check:  checkDroppedBatchItem,
}

func checkDroppedBatchItem(call *analyze.Call) *analyze.Violation {
	item := call.First
	if !item.IsItem || !abandoned(call) || !outlived(item, call.ClientUntil.Sub(item.Deadline())) {
		return nil
	}
	violation := blameAttempt(item, analyze.Likely, "A batch item was throttled and never sent again, though the client carried on past its wait.")
	violation.Cause = "only the status of the batch itself is checked."
	return doubtIf(call.MayGoOnUnseen(), violation)
}

// abandoned reports whether a call ends at its first, temporary throttle.
func abandoned(call *analyze.Call) bool {
	return call.Attempts == 1 && !call.SentAgain && call.First.Signal.Kind == provider.Throttled && call.First.Retries == 0
}

// outlived reports whether traffic this long past the deadline means that the
// retry is not coming.
func outlived(throttle *attempt.Attempt, past time.Duration) bool {
	return past > unhintedGrace || throttle.Hinted() && past > 0
}
