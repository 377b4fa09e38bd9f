package link

import (
	"container/heap"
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
	open      openGroups
	started   int
	// load counts the open groups and their attempts, and trimAt is how many are too many.
	load, trimAt, cutShort int
	cohorts                map[uint64]*cohort
	histories              histories
	// recent holds the last healthy attempts. A throttle with a slow body is
	// delivered after a quick retry of it.
	recent     [32]attempt.Attempt
	recentNext int
	// carrying is the latest request on each of the recent connections.
	carrying [256]uint64

	options Options
	// previews is set by the first Preview, so files pay nothing.
	previews bool
	changed  []*requestGroup
	// previewDebt counts the attempts previewed beyond the allowance.
	previewDebt int
}

// Options are what a Linker has to be told.
type Options struct {
	// Tolerance returns what is forgiven on the wait after an attempt.
	Tolerance func(*attempt.Attempt) time.Duration
	// MayHide reports whether the capture may have lost a request between two.
	MayHide func(earlier, later *attempt.Attempt) bool
}

// New returns an empty linker.
func New(options Options) *Linker {
	return &Linker{
		byKey: map[uint64]*requestGroup{}, byRoute: map[uint64]*requestGroup{}, byRequest: map[uint64]*requestGroup{},
		cohorts: map[uint64]*cohort{}, options: options, trimAt: openBudget,
	}
}

// Add takes the next attempt, in order of answering. It returns its lasting
// copy, and the incidents that are ready. Most attempts are healthy, get no copy
// and cost no allocation.
func (l *Linker) Add(next *attempt.Attempt) (kept *attempt.Attempt, ready []*Incident) {
	last := &l.carrying[next.Connection%uint64(len(l.carrying))]
	next.Interleaved, *last = *last != next.Request, next.Request
	l.noteRenewal(next)
	g := l.find(next)
	if g == nil && !next.InTrouble() {
		l.remember(next)
		if !notable(next) && !next.StatesWait() {
			return nil, nil
		}
		kept = next.Keep()
		return kept, []*Incident{{Readings: [][]*Call{{newCall(kept)}}}}
	}
	if kept = next.Keep(); g == nil {
		g = l.start(kept)
	} else {
		g.add(kept)
		l.load++
	}
	l.watch(g, kept)
	if g.overgrown() {
		ready = l.incidents(g)
		l.load -= len(g.attempts)
		l.cutShort += g.shed(ready, l.options.Tolerance(kept), kept.Answered)
		l.load += len(g.attempts)
	}
	heap.Fix(&l.open, int(g.place))
	return kept, ready
}

// find returns the group that an attempt continues, or nil.
func (l *Linker) find(a *attempt.Attempt) *requestGroup {
	if g := l.byKey[a.CallerAndRequest()]; g != nil || len(l.byRoute) == 0 {
		return g
	}
	g := l.byRoute[routeOf(a)]
	if g == nil || g.pending == 0 {
		return nil
	}
	first := g.attempts[0]
	unrecorded := first.Body == attempt.UnrecordedBody || a.Body == attempt.UnrecordedBody
	if a.Body == attempt.NoBody && first.Body == attempt.RecordedBody || unrecorded && first.BodySize == a.BodySize {
		return g
	}
	return nil
}

// noteRenewal counts a success with a new credential soon after a failure.
func (l *Linker) noteRenewal(a *attempt.Attempt) {
	g := l.byRequest[a.Request]
	if g != nil && a.Credential != g.opener.Credential && a.Succeeded() && a.Sent.Add(CloseDelay) <= g.settles {
		g.renewals++
	}
}

func (l *Linker) start(failure *attempt.Attempt) *requestGroup {
	g := &requestGroup{
		opener: failure, attempts: make([]*attempt.Attempt, 0, 2), history: l.histories.before(failure), cohort: l.cohortOf(failure), serial: l.started,
	}
	l.started++
	key := failure.CallerAndRequest()
	l.byKey[key], l.byRequest[failure.Request] = g, g
	if failure.Body != attempt.NoBody {
		l.byRoute[routeOf(failure)] = g
	}
	g.add(failure)
	for i := range l.recent {
		if healthy := &l.recent[i]; healthy.Issued >= failure.Issued && healthy.CallerAndRequest() == key {
			g.add(healthy.Keep())
			*healthy = attempt.Attempt{}
		}
	}
	heap.Push(&l.open, g)
	l.load += 1 + len(g.attempts)
	return g
}

func (l *Linker) remember(healthy *attempt.Attempt) {
	if healthy.Outcome == timeline.Answered {
		l.histories.add(healthy)
	}
	l.recent[l.recentNext] = *healthy
	l.recentNext = (l.recentNext + 1) % len(l.recent)
}
