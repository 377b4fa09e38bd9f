package rules

import (
	"slices"
	"time"

	"retrylint/analyze"
	"retrylint/analyze/backoff"
	"retrylint/analyze/link"
)

var missingJitter = &analyze.Rule{
	ID:      "missing-jitter",
	Level:   analyze.Warning,
	Summary: "Waits follow an exact formula, or several calls retry in lockstep.",
	Why: "Clients that failed together and wait the same time come back together. " +
		"Each wave overloads the server anew; a random part spreads them out.",
	Quiet:  "Waits that the server chose, a recognised SDK that jitters, and polls.",
	Fix:    "Draw each wait at random from zero to its bound.",
	Wrong:  `time.sleep(2 ** attempt)`,
	Right:  `time.sleep(random.uniform(0, min(30, 2 ** attempt)))`,
	Source: openAILimits,
	Check:  checkMissingJitter,
}

func checkMissingJitter(call *analyze.Call) *analyze.Violation {
	retries := call.OwnRetries()
	if call.Poll || len(retries) == 0 || onOwnJitter(retries) || flatRetries(call) != nil {
		return nil
	}
	waits := link.ScheduleOf(retries)
	var violation *analyze.Violation
	if progression, exact := waits.Exact(call.BackoffWaits); exact {
		violation = blame(retries, "The waits (%s) are exact: %s from %s.", listWaits(waits), progression.Name, duration(progression.Base))
		violation.ByChance = oddsOf(waits, analyze.Seldom)
	} else if together := inLockstep(call, waits); together > 0 {
		violation = blame(retries, "%d calls failed together and retried in lockstep, after %s.", together, listWaits(waits))
	} else {
		return nil
	}
	violation.Fix = fixesFor(retries).Jitter
	return violation
}

// inLockstep returns how many calls share the schedule, if that is most of those that
// failed together and more than jitter could line up.
func inLockstep(call *analyze.Call, waits backoff.Schedule) int {
	// Below this, jitter itself is hardly wider than the noise of a timer.
	const shortest = 100 * time.Millisecond
	if len(call.Concurrent) < 3 || slices.Max(waits) < shortest {
		return 0
	}
	together, matchedWaits := 0, 0
	for _, other := range call.Concurrent {
		theirs := link.ScheduleOf(other.OwnRetries())
		shared := min(len(waits), len(theirs))
		sideBySide := other.First.Sent < call.Last().Sent && call.First.Sent < other.Last().Sent
		if sideBySide && slices.EqualFunc(waits[:shared], theirs[:shared], inStep) {
			together++
			matchedWaits += shared
		}
	}
	if together < 3 || matchedWaits < 5 || 5*together < 4*len(call.Concurrent) {
		return 0
	}
	return together
}

// inStep is stricter than backoff.Alike on short waits, whose jitter may be a fifth of them.
func inStep(a, b time.Duration) bool {
	return (a - b).Abs() <= min(backoff.TimerNoise, 4*time.Millisecond+a/50)
}
