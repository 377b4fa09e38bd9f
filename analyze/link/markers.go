package link

import (
	"cmp"
	"slices"
	"time"

	"retrylint/analyze/attempt"
)

// A marker is what an SDK's retry shares with the failure before it: a call id
// or, failing that, the next count.
type marker struct {
	id      uint64
	retries uint16
}

func markerOf(a *attempt.Attempt, retries uint16) marker {
	if id := cmp.Or(a.CallID, a.IdempotencyKey); id != 0 {
		return marker{id: id}
	}
	return marker{retries: retries}
}

// proveByMarkers makes the links that need no model.
func proveByMarkers(arrivals []arrival, tolerance time.Duration) {
	if !slices.ContainsFunc(arrivals, func(a arrival) bool { return a.Attempt != nil && markerOf(a.Attempt, a.Retries) != marker{} }) {
		return
	}
	waiting := map[marker][]int{}
	for i, a := range arrivals {
		if a.Attempt == nil {
			continue
		}
		// Some SDKs leave the counter off a first attempt, which then counts 0.
		own := markerOf(a.Attempt, a.Retries)
		if wanted := markerOf(a.Attempt, a.Retries-1); own != (marker{}) && len(waiting[wanted]) > 0 {
			waiting[wanted] = claim(arrivals, waiting[wanted], i, tolerance)
		}
		if a.failed {
			waiting[own] = append(waiting[own], i)
		}
	}
}

// claim links a marked retry to the most innocent of the oldest failures that it
// may continue, and returns the others. That is the one whose wait ended first,
// unless it ended so long ago that its call must have been given up.
func claim(arrivals []arrival, queue []int, retry int, tolerance time.Duration) []int {
	a, best := &arrivals[retry], none
	for at, i := range queue[:min(len(queue), maxCandidates)] {
		failure := arrivals[i].Attempt
		switch {
		case a.Sent < failure.Answered.Add(-attempt.ClockGrain):
		case best == none, failure.Deadline() < arrivals[queue[best]].Deadline():
			best = at
		case a.Sent > PromptUntil(arrivals[queue[best]].Attempt).Add(abandonedAfter) && a.EarlyFor(failure) <= tolerance:
			best = at
		}
	}
	if best == none {
		return queue
	}
	a.proven, arrivals[queue[best]].claimed = queue[best], true
	copy(queue[1:], queue[:best])
	return queue[1:]
}
