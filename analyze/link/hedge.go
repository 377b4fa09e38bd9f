package link

import (
	"slices"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/timeline"
)

// excuseHedges finds the reads that were dropped only because a copy, sent to
// race them, had won. The attempts are the latest of a group.
func excuseHedges(attempts []*attempt.Attempt) {
	const mostCopies = 4
	attempts = attempts[max(len(attempts)-2*mostCopies, 0):]
	for _, slow := range attempts {
		won := func(rival *attempt.Attempt) bool {
			return rival.Succeeded() && rival.Sent >= slow.Sent && rival.Answered <= slow.Answered.Add(attempt.ClockGrain)
		}
		if slow.Outcome == timeline.Dropped && slow.Effect != provider.Writes && slices.ContainsFunc(attempts, won) {
			slow.Outcome = timeline.Cancelled
		}
	}
}
