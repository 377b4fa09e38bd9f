package link

import (
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/timeline"
)

// An Incident is one caller's identical requests through a spell of trouble.
type Incident struct {
	// Readings are the ways to sort them into calls that cannot be ruled out, the
	// likeliest first.
	Readings [][]*Call
	// Firm is the likeliest with every doubt settled for the client, or nil if it
	// has no doubt.
	Firm []*Call
	// Ambiguous says that the number of calls and retries is a guess.
	Ambiguous bool
	// Sleep is the fixed wait after failures, if every reading has one.
	Sleep *Spike
	// Rates are set when it is Ambiguous.
	Rates Rates
	// CutShort says that it was closed early, so that a retry may have gone unseen.
	CutShort bool
}

// Rates are requests a second before the first failure and during the trouble.
// Either is 0 if too few were seen.
type Rates struct{ Before, During float64 }

// A tie is the failure that an arrival follows in a reading.
type tie struct {
	parent    int
	certainty Certainty
	// round says that it is a poll's next round, not a retry.
	round bool
}

// incidents links a group's attempts, each worker's apart where connections tell.
// It changes nothing, so it can also give a provisional answer.
func (l *Linker) incidents(g *requestGroup) (incidents []*Incident) {
	if len(g.attempts) == 0 {
		return nil
	}
	for _, arrivals := range byWorker(arrivalsOf(g.history, g.attempts, g.carried)) {
		incidents = append(incidents, l.incident(g, arrivals))
	}
	return incidents
}

func (l *Linker) incident(g *requestGroup, arrivals []arrival) *Incident {
	tolerance := l.options.Tolerance(g.attempts[0])
	numberRuns(arrivals)
	proveByMarkers(arrivals, tolerance)
	scorers, crowd := closeScores(arrivals, tolerance.Seconds(), l.histories.sendersOf(g))

	incident := &Incident{Sleep: scorers[0].sleep}
	var distinct [][]tie
	for _, s := range scorers {
		if s.sleep == nil {
			incident.Sleep = nil
		}
		ties := s.ties()
		if !slices.ContainsFunc(distinct, func(known []tie) bool { return slices.Equal(known, ties) }) {
			distinct = append(distinct, ties)
			incident.Readings = append(incident.Readings, callsOf(arrivals, ties, tolerance, int(g.renewals)))
		}
	}
	firm, guessed := slices.Clone(distinct[0]), false
	for i, t := range firm {
		if t.parent == none || t.certainty == Proven {
			continue
		}
		doubtful := scorers[0].doubts(i)
		if guessed = guessed || doubtful; doubtful || l.options.MayHide(arrivals[t.parent].Attempt, arrivals[i].Attempt) {
			firm[i] = tie{parent: none}
		}
	}
	if !scorers[0].alone {
		adopt(firm, crowd.ties())
	}
	if !slices.Equal(firm, distinct[0]) {
		incident.Firm = callsOf(arrivals, firm, tolerance, int(g.renewals))
	}
	// A new call amid others may always be the retry of one that seemed to end.
	mayGoOn := !scorers[0].alone && slices.ContainsFunc(incident.Readings[0], func(c *Call) bool { return c.SentAgain && !c.Poll })
	if incident.Ambiguous = len(distinct) > 1 || guessed || mayGoOn; incident.Ambiguous {
		incident.Rates = ratesOf(arrivals)
	}
	return incident
}

// doubts reports whether an arrival's link cannot stand alone. A pace that does
// not stand out may excuse a crowd, but not accuse it, and one round may be
// another poller's.
func (s *scorer) doubts(i int) bool {
	p := &s.progress[i]
	return p.share < sureShare || p.motive == polls && !s.alone && (s.pace.strength <= 0 || !s.arrivals[max(s.progress[p.parent].parent, 0)].failed)
}

// adopt adds the ties of another reading that contradict none. A request that
// comes just as a hint ends may be its retry, whatever else explains it.
func adopt(ties, others []tie) {
	followed := make([]bool, len(ties))
	for _, t := range ties {
		if t.parent != none {
			followed[t.parent] = true
		}
	}
	for i, t := range others {
		if t.parent != none && !followed[t.parent] && ties[i].parent == none {
			ties[i] = t
		}
	}
}

// ties returns the links from failures.
func (s *scorer) ties() []tie {
	ties := make([]tie, len(s.arrivals))
	for i, p := range s.progress {
		if ties[i].parent = none; !p.linked || !s.arrivals[p.parent].failed {
			continue
		}
		after, next := &s.arrivals[p.parent], &s.arrivals[i]
		wait, t := next.start-after.end, tie{parent: p.parent, certainty: Inferred}
		if next.proven != none {
			ties[i] = tie{parent: p.parent, certainty: Proven}
			continue
		}
		queued := !s.alone && next.SDK.Browser && next.Busy && wait < queueTurn
		if queued || after.Body == attempt.UnrecordedBody || next.Body == attempt.UnrecordedBody {
			t.certainty = Guessed
		}
		t.round = p.motive == polls && (s.isPoll() || Retry{After: after.Attempt, Next: next.Attempt}.Restarts()) ||
			wait >= shortestPoll && isHealthCheck(after.Attempt)
		ties[i] = t
	}
	return ties
}

// callsOf follows the ties. Rounds of one attempt each make one call, a poll; a
// round with retries is a call of its own.
func callsOf(arrivals []arrival, ties []tie, tolerance time.Duration, renewals int) (calls []*Call) {
	retried := make([]bool, len(arrivals))
	for _, t := range ties {
		if t.parent != none && !t.round {
			retried[t.parent] = true
		}
	}
	callAt := make([]*Call, len(arrivals))
	// pollsUntil ends a wait that a poll broke. Its later rounds are the same fault.
	var pollsUntil, lastIssued timeline.Instant
	for i, t := range ties {
		a := arrivals[i].Attempt
		if a == nil {
			continue
		}
		var call *Call
		if lastIssued = max(lastIssued, a.Issued); t.parent != none {
			call = callAt[t.parent]
		}
		switch {
		case call != nil && (!t.round || !retried[i] && (call.Poll || call.Attempts == 1)):
			call.Poll = t.round
			call.extend(a, t.certainty, tolerance)
			if last := call.Retries[len(call.Retries)-1]; t.round && last.Early() > tolerance {
				pollsUntil = last.After.Deadline()
			}
		case arrivals[i].carried != nil:
			call = arrivals[i].carried.clone()
			calls = append(calls, call)
		case arrivals[i].failed || notable(a) && a.Sent >= pollsUntil:
			call = newCall(a)
			calls = append(calls, call)
		}
		callAt[i] = call
	}
	for _, call := range calls {
		call.Renewals, call.SentAgain = renewals, call.Last().Failed() && lastIssued > call.Last().Answered
	}
	return calls
}

// ratesOf counts each gap between two arrivals by the answer to the earlier.
func ratesOf(arrivals []arrival) Rates {
	var gaps, span [2]float64
	troubled := 0
	for i, a := range arrivals[:len(arrivals)-1] {
		if a.failed {
			troubled = 1
		}
		if a.failed || troubled == 0 {
			gaps[troubled], span[troubled] = gaps[troubled]+1, span[troubled]+arrivals[i+1].start-a.start
		}
	}
	rate := func(of int) float64 {
		if gaps[of] < enoughToLearn {
			return 0
		}
		return gaps[of] / max(span[of], grain)
	}
	return Rates{Before: rate(0), During: rate(1)}
}
