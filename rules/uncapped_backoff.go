package rules

import (
	"slices"

	"retrylint/analyze"
	"retrylint/analyze/link"
)

// steepestGrowth separates the next step of a backoff from a later, unrelated
// run of the same request.
const steepestGrowth = 11

var uncappedBackoff = &analyze.Rule{
	ID:      "uncapped-backoff",
	Level:   analyze.Warning,
	Summary: "A wait of the client's own choosing grows past two minutes.",
	Why:     "Doubling without a cap soon has the client asleep for minutes after the server has recovered.",
	Quiet:   "A long hint that is obeyed, and a long pause that did not grow out of shorter ones.",
	Fix:     "Cap the wait, at 30 to 60 s for most APIs.",
	Wrong:   `time.sleep(random.uniform(0, 2 ** attempt))`,
	Right:   `time.sleep(random.uniform(0, min(30, 2 ** attempt)))`,
	Source:  grpcRetries,
	Check:   checkUncappedBackoff,
}

func checkUncappedBackoff(call *analyze.Call) *analyze.Violation {
	if call.Poll || len(call.Retries) < 2 {
		return nil
	}
	retries := call.OwnRetries()
	waits := link.ScheduleOf(retries)
	for i := 1; i < len(waits); i++ {
		if waits[i] <= call.MaxBackoff+call.Tolerance {
			continue
		}
		if before := slices.Max(waits[:i]); waits[i] > before*11/10 && waits[i] < before*steepestGrowth {
			return blame(retries[i:i+1], "The wait grew to %s, past the limit of %s.", duration(waits[i]), duration(call.MaxBackoff))
		}
	}
	return nil
}
