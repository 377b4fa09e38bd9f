package link

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/analyze/backoff"
	"retrylint/timeline"
)

const (
	// promptSlack is the least time after a hint in which an attempt still
	// looks like the retry that waited for it.
	promptSlack = 2 * time.Second
)

// PromptUntil is the latest that a retry looks timed by this attempt's hint.
func PromptUntil(a *attempt.Attempt) timeline.Instant {
	return a.Deadline().Add(max(promptSlack, a.Signal.Hint.Wait))
}

// A window is when the retry of a failure may be sent, under some reading.
type window func(failure *attempt.Attempt) (opens, closes timeline.Instant)

// pairWithin gives each free attempt to the free failure whose window opened
// first. No other choice pairs more of them when the windows are equally long.
func (e *incident) pairWithin(pairs pairing, of window) pairing {
	type waiting struct {
		index         int
		opens, closes timeline.Instant
	}
	var queue []waiting
	for i, a := range e.attempts {
		if a.Failed() && pairs.next[i] == none {
			opens, closes := of(a)
			queue = append(queue, waiting{i, opens, min(closes, Expiry(a))})
		}
	}
	slices.SortStableFunc(queue, func(a, b waiting) int { return cmp.Compare(a.opens, b.opens) })

	pairs = pairs.clone()
	for i, a := range e.attempts {
		for len(queue) > 0 && queue[0].closes < a.Issued {
			queue = queue[1:]
		}
		if len(queue) == 0 {
			break
		}
		head := queue[0]
		if pairs.previous[i] == none && head.index < i && head.opens <= a.Sent && e.mayFollow(e.attempts[head.index], a) {
			pairs.join(head.index, i)
			queue = queue[1:]
		}
	}
	return pairs
}

// mayFollow rules out a request that was under way when the failure arrived.
// In a burst the last requests leave after the first answers have come, so
// there only a request on the failed one's own connection counts as its retry.
func (e *incident) mayFollow(failure, a *attempt.Attempt) bool {
	if challengeAnsweredBefore(failure, a) {
		return false
	}
	if !e.crowded {
		return a.Issued >= failure.Answered.Add(-attempt.ClockGrain)
	}
	inBurst := a.Issued.Sub(e.attempts[0].Answered) < e.tolerance
	return a.Issued >= failure.Answered && (!inBurst || a.ReusesConnectionOf(failure))
}

// challengeAnsweredBefore recognises the clients that send a credential only
// once a 401 has asked for it, and do so anew for each call.
func challengeAnsweredBefore(a *attempt.Attempt, next *attempt.Attempt) bool {
	return a.Status == http.StatusUnauthorized && a.Credential == 0 && next.LastSignedIn > a.Sent
}

// pairInTurn is the reading with the fewest workers: every attempt retries
// the oldest open failure.
func (e *incident) pairInTurn() pairing {
	return e.pairWithin(e.proven, func(failure *attempt.Attempt) (opens, closes timeline.Instant) {
		return failure.Answered.Add(-attempt.ClockGrain), timeline.Forever
	})
}

// pairObediently is the reading in which nobody retries early.
func (e *incident) pairObediently(pairs pairing, promptly bool) pairing {
	return e.pairWithin(pairs, func(failure *attempt.Attempt) (opens, closes timeline.Instant) {
		closes = timeline.Forever
		if promptly && failure.Signal.Hint.Wait > 0 {
			closes = PromptUntil(failure)
		}
		return max(failure.Deadline().Add(-e.tolerance), failure.Answered.Add(-attempt.ClockGrain)), closes
	})
}

// pairAtLag is the reading in which every worker sleeps the same time.
func (e *incident) pairAtLag(lag time.Duration) pairing {
	return e.pairWithin(e.proven, func(failure *attempt.Attempt) (opens, closes timeline.Instant) {
		return failure.Answered.Add(lag - backoff.TimerNoise/2), failure.Answered.Add(lag + backoff.TimerNoise/2)
	})
}

// pairByMarkers makes the links that an SDK's counter or call id proves.
func (e *incident) pairByMarkers() {
	type marker struct {
		id      uint64
		retries uint16
	}
	markerOf := func(a *attempt.Attempt, retries uint16) marker {
		if id := cmp.Or(a.CallID, a.IdempotencyKey); id != 0 {
			return marker{id: id}
		}
		return marker{retries: retries}
	}
	groups := map[marker][]int{}
	for i, a := range e.attempts {
		// Some SDKs leave the counter off a first attempt, which then counts 0.
		if own := markerOf(a, a.Retries); own.id != 0 || a.Retries > 0 {
			wanted := markerOf(a, a.Retries-1)
			if queue := groups[wanted]; len(queue) > 0 {
				groups[wanted] = e.claim(queue, i)
			}
		}
		if a.Failed() {
			own := markerOf(a, a.Retries)
			groups[own] = append(groups[own], i)
		}
	}
}

// claim links a marked retry to the most innocent of the oldest failures that
// it may continue, and returns the others.
func (e *incident) claim(queue []int, retry int) []int {
	const lookAhead = 64
	a, best := e.attempts[retry], none
	for at, i := range queue[:min(len(queue), lookAhead)] {
		failure := e.attempts[i]
		if failure.Answered.Add(-attempt.ClockGrain) <= a.Sent && (best == none || e.suitsBetter(a, failure, e.attempts[queue[best]])) {
			best = at
		}
	}
	if best == none {
		return queue
	}
	e.proven.join(queue[best], retry)
	copy(queue[1:], queue[:best])
	return queue[1:]
}

// suitsBetter prefers the wait that ended first, unless it ended so long ago
// that its call must have been given up.
func (e *incident) suitsBetter(retry, failure, than *attempt.Attempt) bool {
	const abandonedAfter = time.Minute
	if retry.Sent > PromptUntil(than).Add(abandonedAfter) {
		return retry.EarlyFor(failure) <= e.tolerance
	}
	return failure.Deadline() < than.Deadline()
}
