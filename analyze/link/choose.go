package link

import (
	"slices"
	"sort"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/analyze/backoff"
	"retrylint/timeline"
)

// mostInnocentPairing chooses between the readings of an incident. The same
// requests can be one client that retries early or several workers that each
// wait; the second reading wins whenever later attempts bear it out.
func (e *incident) mostInnocentPairing() (pairs pairing, ambiguous bool) {
	inTurn := e.pairInTurn()
	guesses := e.guessedRetries(inTurn)
	if !e.crowded && keepsPace(guesses, e.pace) {
		return inTurn, false
	}
	if own, found := e.onOwnConnections(guesses); found {
		return own, false
	}
	if slices.ContainsFunc(guesses, func(r Retry) bool { return r.Early() > e.tolerance }) {
		if obedient, holds := e.asWorkers(guesses); holds {
			return obedient, !e.timedByHints(obedient)
		}
		return inTurn, e.crowded && !e.orderly(inTurn)
	}
	if len(guesses) == 0 || e.orderly(inTurn) || !e.crowded && !e.hasSpareSuccesses(inTurn) {
		return inTurn, false
	}
	if steady, found := e.asSteadySleepers(); found {
		return steady, false
	}
	return inTurn, true
}

// guessedRetries returns the links of a pairing that no marker proves.
func (e *incident) guessedRetries(pairs pairing) []Retry {
	var retries []Retry
	for i, next := range pairs.next {
		if next != none && e.proven.next[i] == none {
			retries = append(retries, e.retryOf(pairs, i))
		}
	}
	return retries
}

// asWorkers tests whether the early requests are other workers' calls.
func (e *incident) asWorkers(inTurn []Retry) (pairing, bool) {
	prompt := e.pairObediently(e.proven, true)
	patient := e.pairObediently(prompt, false)
	account := e.account(prompt)
	if account.unfinished == 0 {
		return patient, true
	}
	if late := e.account(patient); late.unfinished == 0 && late.lucky == 0 {
		return patient, true
	}
	// A few evenly staggered workers also give similar waits, but not equal ones.
	waits := ScheduleOf(inTurn)
	oneSleeper := waits.Flat() && (waits.Steady() || account.calls > 3 || !e.timedByHints(prompt))
	farFetched := account.unexplained > 0 && (4*account.unexplained > account.calls || !e.crowded && !e.timedByHints(prompt))
	return patient, !oneSleeper && !farFetched
}

// An account sums up how well a pairing explains the calls with a failure.
type account struct {
	calls int
	// unfinished calls end in a failure that is never retried.
	unfinished int
	// unexplained counts early requests that no later attempt accounts for,
	// and calls that stop sooner than others: workers share one attempt limit.
	unexplained int
	// lucky counts first attempts that succeeded during another's wait.
	lucky int
}

func (e *incident) account(pairs pairing) account {
	var sum account
	var lengths, givenUp []int
	var waitingUntil, obeyedUntil timeline.Instant
	for first, a := range e.attempts {
		fresh := pairs.previous[first] == none
		if fresh && a.Sent < waitingUntil {
			if a.Sent >= obeyedUntil {
				sum.unexplained++
			} else if !a.Failed() {
				sum.lucky++
			}
		}
		if !a.Failed() {
			continue
		}
		waitingUntil = max(waitingUntil, a.Deadline().Add(-e.tolerance))
		if next := pairs.next[first]; next != none && a.StatesWait() {
			obeyedUntil = max(obeyedUntil, e.attempts[next].Sent)
		}
		if fresh {
			last, length := pairs.follow(first)
			lengths = append(lengths, length)
			if end := e.attempts[last]; end.Failed() {
				sum.unfinished++
				if !e.crowded || end.Deadline() < e.until {
					givenUp = append(givenUp, length)
				}
			}
		}
	}
	sum.calls = len(lengths)
	slices.Sort(lengths)
	// Wrong guesses move a few attempts from one call to another in a crowd.
	usual := max(lengths[len(lengths)-1-len(lengths)/4], 2)
	for _, length := range givenUp {
		if length < usual {
			sum.unexplained++
		}
	}
	return sum
}

func (p pairing) follow(first int) (last, length int) {
	for last, length = first, 1; p.next[last] != none; length++ {
		last = int(p.next[last])
	}
	return last, length
}

// timedByHints reports whether most retries come just as a hint ends, which
// chance would not arrange.
func (e *incident) timedByHints(pairs pairing) bool {
	const closely = 250 * time.Millisecond
	guesses, timed := e.guessedRetries(pairs), 0
	for _, retry := range guesses {
		if retry.After.Hinted() && retry.Wait() <= retry.After.Signal.Hint.Stated+closely {
			timed++
		}
	}
	return 4*timed >= 3*len(guesses)
}

// onOwnConnections is the reading in which each worker keeps a connection.
// One client also switches back and forth when it retries before its last
// connection is free, so waits that make sense in turn rule the reading out.
func (e *incident) onOwnConnections(inTurn []Retry) (pairing, bool) {
	waits := ScheduleOf(inTurn)
	if e.crowded || slices.IsSorted(waits) || waits.Steady() || waits.Median() < backoff.NearZero {
		return pairing{}, false
	}
	pairs, latest, returns := e.proven.clone(), map[uint64]int{}, 0
	for i, a := range e.attempts {
		if last, used := latest[a.Connection]; used && e.attempts[last].Failed() && pairs.next[last] == none && pairs.previous[i] == none {
			pairs.join(last, i)
			if last < i-1 {
				returns++
			}
		}
		if a.Connection != 0 {
			latest[a.Connection] = i
		}
	}
	for i, a := range e.attempts {
		if a.Failed() && pairs.previous[i] == none && pairs.next[i] == none {
			return pairing{}, false
		}
	}
	return pairs, returns >= 2 && 4*returns >= len(inTurn)
}

// hasSpareSuccesses reports whether more calls end than failed in turn, as
// when workers took turns without ever overlapping.
func (e *incident) hasSpareSuccesses(inTurn pairing) bool {
	guesses := e.guessedRetries(inTurn)
	schedule := ScheduleOf(guesses)
	if _, exact := schedule.Exact(2); exact || len(schedule) < 3 || slices.IsSorted(schedule) {
		return false
	}
	soon := guesses[len(guesses)-1].Next.Answered.Add(2 * slices.Max(schedule))
	for i, a := range e.attempts {
		if a.Succeeded() && inTurn.previous[i] == none && a.Sent > guesses[0].After.Sent && a.Sent < soon {
			return true
		}
	}
	return false
}

// orderly reports whether all calls keep one schedule, wait for wait. A wrong
// pairing of jittered calls does not.
func (e *incident) orderly(pairs pairing) bool {
	var rounds []backoff.Schedule
	var all backoff.Schedule
	for first := range e.attempts {
		if pairs.previous[first] != none {
			continue
		}
		for i, round := first, 0; pairs.next[i] != none; i, round = int(pairs.next[i]), round+1 {
			if round == len(rounds) {
				rounds = append(rounds, nil)
			}
			pause := e.retryOf(pairs, i).Pause()
			rounds[round], all = append(rounds[round], pause), append(all, pause)
		}
	}
	if all.Steady() {
		return true
	}
	return len(rounds[len(rounds)-1]) > 1 && !slices.ContainsFunc(rounds, func(s backoff.Schedule) bool { return !s.Steady() })
}

// asSteadySleepers looks for one fixed sleep that explains staggered workers.
func (e *incident) asSteadySleepers() (pairing, bool) {
	const maxCandidates, maxFullTests = 256, 16
	first := slices.IndexFunc(e.attempts, (*attempt.Attempt).Failed)
	tried, tests := time.Duration(0), 0
	for _, a := range e.attempts[first:min(first+maxCandidates, len(e.attempts))] {
		lag := a.Sent.Sub(e.attempts[first].Answered)
		if lag < max(2*backoff.NearZero, tried+backoff.TimerNoise/4) || !e.echoes(first, lag) {
			continue
		}
		if tried, tests = lag, tests+1; tests > maxFullTests {
			break
		}
		// In dense traffic any lag fits, so a nearby one has to fit badly.
		pairs := e.pairAtLag(lag)
		if share := e.inLongCalls(pairs); share >= 0.75 && e.inLongCalls(e.pairAtLag(lag*5/4)) < share-0.4 {
			return pairs, true
		}
	}
	return pairing{}, false
}

// echoes is a quick test of a lag: each of the first failures must have an
// attempt that long after it.
func (e *incident) echoes(first int, lag time.Duration) bool {
	const sample = 32
	for _, failure := range e.attempts[first:min(first+sample, first+len(e.attempts)/4+1, len(e.attempts))] {
		opens := failure.Answered.Add(lag - backoff.TimerNoise/2)
		i := sort.Search(len(e.attempts), func(i int) bool { return e.attempts[i].Sent >= opens })
		if failure.Failed() && (i == len(e.attempts) || e.attempts[i].Sent > opens.Add(backoff.TimerNoise)) {
			return false
		}
	}
	return true
}

// inLongCalls returns the share of failures that lie in calls of four
// attempts or more that run side by side.
func (e *incident) inLongCalls(pairs pairing) float64 {
	failures, explained, calls, firstEnd := 0, 0, 0, timeline.Forever
	for first, a := range e.attempts {
		if !a.Failed() {
			continue
		}
		failures++
		if pairs.previous[first] != none {
			continue
		}
		if last, length := pairs.follow(first); length >= 4 && a.Sent < firstEnd {
			firstEnd = min(firstEnd, e.attempts[last].Sent)
			explained, calls = explained+length, calls+1
			if !e.attempts[last].Failed() {
				explained--
			}
		}
	}
	if calls < 2 {
		return 0
	}
	return float64(explained) / float64(failures)
}
