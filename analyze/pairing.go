package analyze

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"retrylint/timeline"
)

const (
	// clockGrain covers HAR files that round each phase to a millisecond.
	clockGrain = 2 * time.Millisecond
	// promptSlack is the least time after a hint in which an attempt still
	// looks like the retry that waited for it.
	promptSlack = 2 * time.Second
	forever     = timeline.Instant(1<<63 - 1)
)

// promptUntil is the latest that a retry looks timed by this attempt's hint.
func (a *Attempt) promptUntil() timeline.Instant {
	return a.Deadline().Add(max(promptSlack, a.Signal.Hint.Wait))
}

// A window is when the retry of a failure may be sent, under some reading.
type window func(failure *Attempt) (opens, closes timeline.Instant)

// pairWithin gives each free attempt to the free failure whose window opened
// first. No other choice pairs more of them when the windows are equally long.
func (e *episode) pairWithin(pairs pairing, of window) pairing {
	type waiting struct {
		index         int
		opens, closes timeline.Instant
	}
	var queue []waiting
	for i, attempt := range e.attempts {
		if attempt.Failed() && pairs.next[i] == none {
			opens, closes := of(attempt)
			queue = append(queue, waiting{i, opens, min(closes, attempt.expiry())})
		}
	}
	slices.SortStableFunc(queue, func(a, b waiting) int { return cmp.Compare(a.opens, b.opens) })

	pairs = pairs.clone()
	for i, attempt := range e.attempts {
		for len(queue) > 0 && queue[0].closes < attempt.Issued {
			queue = queue[1:]
		}
		if len(queue) == 0 {
			break
		}
		head := queue[0]
		if pairs.previous[i] == none && head.index < i && head.opens <= attempt.Sent && e.mayFollow(e.attempts[head.index], attempt) {
			pairs.join(head.index, i)
			queue = queue[1:]
		}
	}
	return pairs
}

// mayFollow rules out a request that was under way when the failure arrived.
// In a burst the last requests leave after the first answers have come, so
// there only a request on the failed one's own connection counts as its retry.
func (e *episode) mayFollow(failure, attempt *Attempt) bool {
	if failure.challengeAnsweredBefore(attempt) {
		return false
	}
	if !e.crowded {
		return attempt.Issued >= failure.Answered.Add(-clockGrain)
	}
	inBurst := attempt.Issued.Sub(e.attempts[0].Answered) < e.tolerance
	return attempt.Issued >= failure.Answered && (!inBurst || attempt.reusesConnectionOf(failure))
}

// challengeAnsweredBefore recognises the clients that send a credential only
// once a 401 has asked for it, and do so anew for each call.
func (a *Attempt) challengeAnsweredBefore(next *Attempt) bool {
	return a.Status == http.StatusUnauthorized && a.Credential == 0 && next.lastSignedIn > a.Sent
}

func (a *Attempt) reusesConnectionOf(earlier *Attempt) bool {
	return a.protocol == timeline.HTTP1 && a.connection != 0 && a.connection == earlier.connection
}

// pairInTurn is the reading with the fewest workers: every attempt retries
// the oldest open failure.
func (e *episode) pairInTurn() pairing {
	return e.pairWithin(e.proven, func(failure *Attempt) (opens, closes timeline.Instant) {
		return failure.Answered.Add(-clockGrain), forever
	})
}

// pairObediently is the reading in which nobody retries early.
func (e *episode) pairObediently(pairs pairing, promptly bool) pairing {
	return e.pairWithin(pairs, func(failure *Attempt) (opens, closes timeline.Instant) {
		closes = forever
		if promptly && failure.Signal.Hint.Wait > 0 {
			closes = failure.promptUntil()
		}
		return max(failure.Deadline().Add(-e.tolerance), failure.Answered.Add(-clockGrain)), closes
	})
}

// pairAtLag is the reading in which every worker sleeps the same time.
func (e *episode) pairAtLag(lag time.Duration) pairing {
	return e.pairWithin(e.proven, func(failure *Attempt) (opens, closes timeline.Instant) {
		return failure.Answered.Add(lag - timerNoise/2), failure.Answered.Add(lag + timerNoise/2)
	})
}

// pairByMarkers makes the links that an SDK's counter or call id proves.
func (e *episode) pairByMarkers() {
	type marker struct {
		id      uint64
		retries uint16
	}
	markerOf := func(a *Attempt, retries uint16) marker {
		if id := cmp.Or(a.callID, a.IdempotencyKey); id != 0 {
			return marker{id: id}
		}
		return marker{retries: retries}
	}
	groups := map[marker][]int{}
	for i, attempt := range e.attempts {
		// Some SDKs leave the counter off a first attempt, which then counts 0.
		if own := markerOf(attempt, attempt.Retries); own.id != 0 || attempt.Retries > 0 {
			wanted := markerOf(attempt, attempt.Retries-1)
			if queue := groups[wanted]; len(queue) > 0 {
				groups[wanted] = e.claim(queue, i)
			}
		}
		if attempt.Failed() {
			own := markerOf(attempt, attempt.Retries)
			groups[own] = append(groups[own], i)
		}
	}
}

// claim links a marked retry to the most innocent of the oldest failures that
// it may continue, and returns the others.
func (e *episode) claim(queue []int, retry int) []int {
	const lookAhead = 64
	attempt, best := e.attempts[retry], none
	for at, i := range queue[:min(len(queue), lookAhead)] {
		failure := e.attempts[i]
		if failure.Answered.Add(-clockGrain) <= attempt.Sent && (best == none || e.suitsBetter(attempt, failure, e.attempts[queue[best]])) {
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
func (e *episode) suitsBetter(retry, failure, than *Attempt) bool {
	const abandonedAfter = time.Minute
	if retry.Sent > than.promptUntil().Add(abandonedAfter) {
		return retry.EarlyFor(failure) <= e.tolerance
	}
	return failure.Deadline() < than.Deadline()
}
