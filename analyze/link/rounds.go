package link

import (
	"time"

	"retrylint/analyze/attempt"
)

const (
	// shortestRest is the least pause between two runs of a scheduled job.
	shortestRest = 30 * time.Second
	// RerunPause is a pause after which the same request is more likely a new
	// run of the program than a loop's next attempt.
	RerunPause = 2 * time.Minute
)

// cutAtRounds ends a call where the program has given up and later starts
// over. Through an outage, a job with three attempts a minute would otherwise
// read as one call without end.
func (e *incident) cutAtRounds(pairs pairing) pairing {
	pairs = pairs.clone()
	for first := range e.attempts {
		if pairs.previous[first] != none {
			continue
		}
		round := round{start: e.attempts[first]}
		for i := first; pairs.next[i] != none; i = int(pairs.next[i]) {
			retry := e.retryOf(pairs, i)
			if e.proven.next[i] == none && retry.Early() <= e.tolerance && round.endsAt(retry, e.retryOf(pairs, int(pairs.next[i])), e.pace) {
				pairs.previous[pairs.next[i]], pairs.next[i] = none, none
				break
			}
			round.retries, round.longest = round.retries+1, max(round.longest, retry.Wait())
		}
	}
	return pairs
}

// A round is the attempts of a call so far.
type round struct {
	start   *attempt.Attempt
	retries int
	longest time.Duration
}

// endsAt takes the retry in question, and the one after it if there is any.
func (r round) endsAt(retry, following Retry, pace time.Duration) bool {
	rest := retry.Wait() - retry.After.Signal.Hint.Wait
	switch {
	case retry.Restarts() && rest > RerunPause:
		return true
	case retry.Restarts() && pace > backToBack && (onPace(retry.Wait(), pace) || onPace(retry.Next.Sent.Sub(r.start.Sent), pace)):
		return true // the next round of a poll that goes through an SDK
	case r.retries == 0 || retry.Wait() < 2*r.longest:
		return false
	case pace > 0 && onPace(retry.Next.Sent.Sub(r.start.Sent), pace) && r.longest < pace/3:
		return true
	}
	return !retry.Restarts() && rest >= shortestRest && rest > 4*r.longest && following.Next != nil && 4*following.Wait() < rest
}
