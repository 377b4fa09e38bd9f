package analyze

import (
	"slices"

	"retrylint/provider"
	"retrylint/timeline"
)

// threads routes each attempt to the thread of its request, and forgets the
// healthy ones that belong to none.
type threads struct {
	byKey map[uint64]*thread
	// byRoute finds the latest thread with a body, for retries that lost theirs.
	byRoute map[uint64]*thread
	// byRequest finds the latest thread of any caller, for a token that was
	// refreshed and so names another.
	byRequest map[uint64]*thread
	// open is in order of creation, which keeps results deterministic.
	open      []*thread
	histories *historyTable
	// recent holds the last healthy attempts. A throttle with a slow body is
	// delivered after a quick retry of it.
	recent     [32]Attempt
	recentNext int
}

func newThreads() *threads {
	return &threads{byKey: map[uint64]*thread{}, byRoute: map[uint64]*thread{}, byRequest: map[uint64]*thread{}, histories: new(historyTable)}
}

// find returns the thread that an attempt continues, or nil.
func (ts *threads) find(attempt *Attempt) *thread {
	if t := ts.byKey[mix(attempt.caller, attempt.request)]; t != nil || len(ts.byRoute) == 0 {
		return t
	}
	t := ts.byRoute[mix(attempt.caller, attempt.route)]
	if t == nil || t.pending == 0 {
		return nil
	}
	first := t.attempts[0]
	unrecorded := first.Body == UnrecordedBody || attempt.Body == UnrecordedBody
	if attempt.Body == NoBody && first.Body == RecordedBody || unrecorded && first.bodySize == attempt.bodySize {
		return t
	}
	return nil
}

// noteRenewal counts a success with a new credential soon after a failure.
func (ts *threads) noteRenewal(attempt *Attempt) {
	t := ts.byRequest[attempt.request]
	if t != nil && attempt.Credential != t.credential && attempt.Succeeded() && attempt.Sent.Add(afterglow) <= t.settles {
		t.renewals++
	}
}

// opensThread leaves out errors such as 404, on which no rule has a view.
func (a *Attempt) opensThread() bool { return a.Failed() && a.Signal.Kind != provider.NotYet }

func (ts *threads) start(failure *Attempt) *thread {
	key := mix(failure.caller, failure.request)
	t := &thread{key: key, request: failure.request, credential: failure.Credential, history: ts.histories.lookup(key)}
	ts.byKey[key], ts.byRequest[t.request] = t, t
	ts.open = append(ts.open, t)
	if failure.Body != NoBody {
		ts.byRoute[mix(failure.caller, failure.route)] = t
	}
	t.add(failure)
	if t.history[0] >= failure.Sent {
		ts.recall(t, failure)
	}
	if t.history[1] == 0 && failure.mayHoldCursor() {
		if rounds := ts.histories.lookup(failure.feedKey()); rounds.isSlowBeatUntil(failure) {
			t.history = rounds
		}
	}
	return t
}

// recall moves the healthy attempts that overtook a failure into its thread.
func (ts *threads) recall(t *thread, failure *Attempt) {
	for i := range ts.recent {
		if healthy := &ts.recent[i]; healthy.Sent >= failure.Sent && mix(healthy.caller, healthy.request) == t.key {
			t.add(healthy.keep())
			*healthy = Attempt{}
		}
	}
	for t.history[0] >= failure.Sent {
		t.history = history{t.history[1], t.history[2]}
	}
}

func (ts *threads) remember(healthy *Attempt) {
	ts.record(mix(healthy.caller, healthy.request), healthy)
	ts.recent[ts.recentNext] = *healthy
	ts.recentNext = (ts.recentNext + 1) % len(ts.recent)
}

func (ts *threads) record(key uint64, healthy *Attempt) {
	ts.histories.record(key, healthy.Sent)
	if healthy.mayHoldCursor() {
		ts.histories.record(healthy.feedKey(), healthy.Sent)
	}
}

// close removes and returns the threads that are over.
func (ts *threads) close(now timeline.Instant) (closed []*thread) {
	ts.open = slices.DeleteFunc(ts.open, func(t *thread) bool {
		if t.closed = t.over(now); t.closed {
			closed = append(closed, t)
		}
		return t.closed
	})
	for _, t := range closed {
		delete(ts.byKey, t.key)
		if ts.byRequest[t.request] == t {
			delete(ts.byRequest, t.request)
		}
		for _, attempt := range t.attempts {
			if attempt.Succeeded() {
				ts.record(t.key, attempt)
			}
		}
	}
	for route, t := range ts.byRoute {
		if t.closed {
			delete(ts.byRoute, route)
		}
	}
	return closed
}
