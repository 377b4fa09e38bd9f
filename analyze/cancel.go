package analyze

import (
	"slices"
	"time"

	"retrylint/provider"
	"retrylint/sdk"
	"retrylint/timeline"
)

// outcomeOf tells a timeout from a change of mind. A program that resets a
// stream after waiting on it has timed out, just like one that closes an
// HTTP/1 connection. A browser cancels for many reasons, and so may a HAR's exporter.
func outcomeOf(exchange *timeline.Exchange) timeline.Outcome {
	const shortestTimeout = 100 * time.Millisecond
	if exchange.Outcome != timeline.Cancelled || exchange.Origin.Line != 0 || exchange.Received.Sub(exchange.Sent) < shortestTimeout {
		return exchange.Outcome
	}
	if sdk.Recognise(exchange.Request.Header.Get("user-agent")).Browser {
		return timeline.Cancelled
	}
	return timeline.Dropped
}

// excuseHedges finds the reads that were dropped only because a copy, sent to
// race them, had won. The attempts are in order of sending.
func excuseHedges(attempts []*Attempt) {
	const mostCopies = 4
	for i, slow := range attempts {
		won := func(rival *Attempt) bool { return rival.Succeeded() && rival.Answered <= slow.Answered.Add(clockGrain) }
		if slow.Outcome == timeline.Dropped && slow.Effect != provider.Writes &&
			slices.ContainsFunc(attempts[i+1:min(i+1+mostCopies, len(attempts))], won) {
			slow.Outcome = timeline.Cancelled
		}
	}
}
