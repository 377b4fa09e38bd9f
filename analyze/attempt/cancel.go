package attempt

import (
	"time"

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
	if sdk.Recognise(sdk.Clues{Agent: exchange.Request.Header.Get("user-agent")}).Browser {
		return timeline.Cancelled
	}
	return timeline.Dropped
}
