package rules

import (
	"time"

	"retrylint/analyze"
	"retrylint/analyze/link"
)

// ordinaryBackoff is a wait that a client may choose whatever the hint.
const ordinaryBackoff = time.Minute

var excessiveWait = &analyze.Rule{
	ID:      "excessive-wait",
	Level:   analyze.Note,
	Summary: "The client waits far longer than the server asked.",
	Why:     "It harms no server, but the time is lost. A common cause is a hint in milliseconds read as seconds.",
	Quiet:   "Waits of up to ten times the hint, waits under a minute, and polls.",
	Fix:     "Wait as long as the server asks, plus a little jitter.",
	Wrong:   `time.sleep(int(response.headers["retry-after-ms"]))`,
	Right:   `time.sleep(int(response.headers["retry-after-ms"]) / 1000)`,
	Source:  graphThrottles,
	Check:   checkExcessiveWait,
}

func checkExcessiveWait(call *analyze.Call) *analyze.Violation {
	slow := call.Where(func(r link.Retry) bool {
		hint := r.After.Signal.Hint.Stated
		if hint > 0 && r.After.IsItem {
			hint = r.After.Batch.LongestHint() // items are resent together
		}
		// A reset that is already past asks for no wait at all.
		return r.After.Hinted() && r.Pause() >= ordinaryBackoff && float64(r.Pause()) > call.ExcessiveWaitFactor*float64(hint)
	})
	if call.Poll || len(slow) == 0 {
		return nil
	}
	hint := slow[0].After.Signal.Hint
	violation := blame(slow, "Waited %s, but the server asked for only %s.", duration(slow[0].Pause()), duration(hint.Stated))
	if hint.Stated <= 0 {
		violation.Message = "Waited " + duration(slow[0].Pause()) + ", but the time that the server gave had already come."
		violation.Fix = "Treat a time in the past as no wait, and fall back on a short backoff."
	}
	return violation
}
