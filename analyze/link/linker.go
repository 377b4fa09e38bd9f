package link

import (
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/timeline"
)

// A Linker routes each attempt to the group of its request, and forgets the
// healthy ones that belong to none.
type Linker struct {
	byKey map[uint64]*requestGroup
	// byRoute finds the latest group with a body, for retries that lost theirs.
	byRoute map[uint64]*requestGroup
	// byRequest finds the latest group of any caller, for a token that was
	// refreshed and so names another.
	byRequest map[uint64]*requestGroup
	// open is in order of creation, which keeps results deterministic.
	open      []*requestGroup
	histories *historyTable
	// recent holds the last healthy attempts. A throttle with a slow body is
	// delivered after a quick retry of it.
	recent     [32]attempt.Attempt
	recentNext int

	tolerance func(*attempt.Attempt) time.Duration
	// previews is set by the first Preview, so files pay nothing.
	previews bool
	changed  []*requestGroup
}

// New returns a linker, given what is forgiven on each wait.
func New(tolerance func(*attempt.Attempt) time.Duration) *Linker {
	return &Linker{
		byKey: map[uint64]*requestGroup{}, byRoute: map[uint64]*requestGroup{}, byRequest: map[uint64]*requestGroup{},
		histories: new(historyTable), tolerance: tolerance,
	}
}

// Add takes the next attempt, in order of answering, when the traffic has got
// as far as now. It returns its lasting copy, and any calls that are over. Most
// attempts are healthy, get no copy and cost no allocation.
func (l *Linker) Add(next *attempt.Attempt, now timeline.Instant) (kept *attempt.Attempt, over []*Call) {
	l.noteRenewal(next)
	t := l.find(next)
	if t == nil && !next.InTrouble() {
		l.remember(next)
		if !notable(next) && !next.StatesWait() {
			return nil, nil
		}
	}
	kept = next.Keep()
	switch {
	case t != nil:
		t.add(kept)
	case kept.InTrouble():
		t = l.start(kept)
	default:
		return kept, []*Call{newCall(kept)}
	}
	l.watch(t, kept)
	if t.overgrown() {
		over = t.shed(l.link(t, now), l.tolerance(kept), now)
	}
	return kept, over
}

// Close returns the calls that are over at a time, given that the traffic goes
// as far as until.
func (l *Linker) Close(at, until timeline.Instant) (over []*Call) {
	for _, t := range l.close(at) {
		over = append(over, l.link(t, until)...)
	}
	return over
}

func (l *Linker) link(t *requestGroup, until timeline.Instant) []*Call {
	return t.link(l.tolerance(t.attempts[0]), until)
}

// find returns the group that an attempt continues, or nil.
func (l *Linker) find(a *attempt.Attempt) *requestGroup {
	if t := l.byKey[attempt.Mix(a.Caller, a.Request)]; t != nil || len(l.byRoute) == 0 {
		return t
	}
	t := l.byRoute[attempt.Mix(a.Caller, a.Route)]
	if t == nil || t.pending == 0 {
		return nil
	}
	first := t.attempts[0]
	unrecorded := first.Body == attempt.UnrecordedBody || a.Body == attempt.UnrecordedBody
	if a.Body == attempt.NoBody && first.Body == attempt.RecordedBody || unrecorded && first.BodySize == a.BodySize {
		return t
	}
	return nil
}

// noteRenewal counts a success with a new credential soon after a failure.
func (l *Linker) noteRenewal(a *attempt.Attempt) {
	t := l.byRequest[a.Request]
	if t != nil && a.Credential != t.credential && a.Succeeded() && a.Sent.Add(CloseDelay) <= t.settles {
		t.renewals++
	}
}

func (l *Linker) start(failure *attempt.Attempt) *requestGroup {
	key := attempt.Mix(failure.Caller, failure.Request)
	t := &requestGroup{key: key, request: failure.Request, credential: failure.Credential, history: l.histories.lookup(key)}
	l.byKey[key], l.byRequest[t.request] = t, t
	l.open = append(l.open, t)
	if failure.Body != attempt.NoBody {
		l.byRoute[attempt.Mix(failure.Caller, failure.Route)] = t
	}
	t.add(failure)
	if t.history[0] >= failure.Sent {
		l.recall(t, failure)
	}
	if t.history[1] == 0 && mayHoldCursor(failure) {
		if rounds := l.histories.lookup(feedKey(failure)); rounds.isSlowBeatUntil(failure) {
			t.history = rounds
		}
	}
	return t
}

// recall moves the healthy attempts that overtook a failure into its group.
func (l *Linker) recall(t *requestGroup, failure *attempt.Attempt) {
	for i := range l.recent {
		if healthy := &l.recent[i]; healthy.Sent >= failure.Sent && attempt.Mix(healthy.Caller, healthy.Request) == t.key {
			t.add(healthy.Keep())
			*healthy = attempt.Attempt{}
		}
	}
	for t.history[0] >= failure.Sent {
		t.history = history{t.history[1], t.history[2]}
	}
}

func (l *Linker) remember(healthy *attempt.Attempt) {
	l.record(attempt.Mix(healthy.Caller, healthy.Request), healthy)
	l.recent[l.recentNext] = *healthy
	l.recentNext = (l.recentNext + 1) % len(l.recent)
}

func (l *Linker) record(key uint64, healthy *attempt.Attempt) {
	l.histories.record(key, healthy.Sent)
	if mayHoldCursor(healthy) {
		l.histories.record(feedKey(healthy), healthy.Sent)
	}
}

// close removes and returns the Linker that are over.
func (l *Linker) close(now timeline.Instant) (closed []*requestGroup) {
	l.open = slices.DeleteFunc(l.open, func(t *requestGroup) bool {
		if t.closed = t.over(now); t.closed {
			closed = append(closed, t)
		}
		return t.closed
	})
	for _, t := range closed {
		delete(l.byKey, t.key)
		if l.byRequest[t.request] == t {
			delete(l.byRequest, t.request)
		}
		for _, a := range t.attempts {
			if a.Succeeded() {
				l.record(t.key, a)
			}
		}
	}
	for route, t := range l.byRoute {
		if t.closed {
			delete(l.byRoute, route)
		}
	}
	return closed
}
