package link

import (
	"cmp"
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/timeline"
)

// none is the index of no attempt.
const none = -1

// A pairing says which attempt followed which, by their places in a group.
type pairing struct{ next, previous []int32 }

func newPairing(attempts int) pairing {
	return pairing{slices.Repeat([]int32{none}, attempts), slices.Repeat([]int32{none}, attempts)}
}

func (p pairing) clone() pairing { return pairing{slices.Clone(p.next), slices.Clone(p.previous)} }

func (p pairing) join(failure, retry int) {
	p.next[failure], p.previous[retry] = int32(retry), int32(failure)
}

// slice returns the part of a pairing that no link leaves.
func (p pairing) slice(from, to int) pairing {
	part := newPairing(to - from)
	for i, next := range p.next[from:to] {
		if next != none {
			part.join(i, int(next)-from)
		}
	}
	return part
}

// An incident is identical requests of one caller, in order of sending, that
// have to be paired together.
type incident struct {
	attempts []*attempt.Attempt
	// proven holds the links that markers prove; every reading builds on it.
	proven pairing
	// crowded says that some attempts were in flight together.
	crowded bool
	// pace is the interval kept between successes before it, or 0.
	pace time.Duration
	// before is the last of those successes.
	before    history
	tolerance time.Duration
	// until is how far the capture is known to go.
	until timeline.Instant
}

// link sorts a group's attempts into calls. It changes nothing, so it can also
// give a provisional answer.
func (t *requestGroup) link(tolerance time.Duration, until timeline.Instant) []*Call {
	attempts := slices.Clone(t.attempts)
	slices.SortStableFunc(attempts, func(a, b *attempt.Attempt) int { return cmp.Compare(a.Sent, b.Sent) })
	whole := incident{attempts: attempts, proven: newPairing(len(attempts)), tolerance: tolerance, until: until}
	whole.pairByMarkers()

	var calls []*Call
	history, from := t.history, 0
	for _, to := range whole.ends() {
		part := whole
		part.attempts, part.proven = attempts[from:to], whole.proven.slice(from, to)
		part.crowded = overlap(part.attempts)
		part.before = history.until(part.attempts)
		part.pace, history = paceOf(history, part.attempts)
		calls = append(calls, part.calls(t.carried)...)
		from = to
	}
	for _, call := range calls {
		call.Renewals = t.renewals
	}
	return calls
}

// ends cuts a group where nothing is pending and all waits are long over, so
// that one incident does not colour the reading of the next.
func (e *incident) ends() []int {
	var ends []int
	open, quiet := 0, timeline.Instant(0)
	sequential := e.pairInTurn()
	for i, a := range e.attempts {
		fresh := sequential.previous[i] == none
		if i > 0 && fresh && open == 0 && a.Failed() && a.Issued > quiet {
			ends = append(ends, i)
		}
		if !fresh {
			open--
		}
		if a.Failed() {
			open++
			quiet = max(quiet, PromptUntil(a))
		}
	}
	return append(ends, len(e.attempts))
}

func overlap(attempts []*attempt.Attempt) bool {
	answered := timeline.Instant(0)
	for _, a := range attempts {
		if a.Issued < answered.Add(-attempt.ClockGrain) {
			return true
		}
		answered = max(answered, a.Answered)
	}
	return false
}

func (e *incident) calls(carried map[*attempt.Attempt]*Call) []*Call {
	pairs, ambiguous := e.mostInnocentPairing()
	if !ambiguous {
		pairs = e.cutAtRounds(pairs)
	}
	var calls []*Call
	// pollsUntil ends a wait that a poll broke. Its later rounds are the same fault.
	var pollsUntil timeline.Instant
	for first, a := range e.attempts {
		if pairs.previous[first] != none || !a.Failed() && (!notable(a) || a.Sent < pollsUntil) {
			continue
		}
		call := newCall(a)
		if earlier := carried[a]; earlier != nil {
			*call = *earlier
			call.Retries = slices.Clone(earlier.Retries)
		}
		for i := first; pairs.next[i] != none; i = int(pairs.next[i]) {
			link := e.certainty(i, int(pairs.next[i]))
			call.Ambiguous = call.Ambiguous || ambiguous && link != Proven
			call.extend(e.attempts[pairs.next[i]], link, e.tolerance)
		}
		call.Ambiguous = call.Ambiguous || ambiguous && call.Attempts == 1
		call.Poll = call.Poll || isHealthCheck(a.Place.Path) || keepsPace(call.Retries, e.pace) ||
			e.before.goesOnIn(call) || isLongPoll(call.Retries)
		if n := len(call.Retries); call.Poll && n > 0 && call.Retries[n-1].Early() > e.tolerance {
			pollsUntil = call.Retries[n-1].After.Deadline()
		}
		calls = append(calls, call)
	}
	return calls
}

// retryOf returns the retry that follows an attempt, whose Next may be nil.
func (e *incident) retryOf(pairs pairing, failure int) Retry {
	retry := Retry{After: e.attempts[failure]}
	if next := pairs.next[failure]; next != none {
		retry.Next = e.attempts[next]
	}
	return retry
}

func (e *incident) certainty(failure, retry int) Certainty {
	after, next := e.attempts[failure], e.attempts[retry]
	queued := e.crowded && next.SDK.Browser && next.Sent.Sub(after.Answered) < 5*time.Millisecond
	switch {
	case e.proven.next[failure] != none:
		return Proven
	case after.Body == attempt.UnrecordedBody || next.Body == attempt.UnrecordedBody || queued:
		return Guessed
	}
	return Inferred
}
