package link

import (
	"cmp"
	"math"
	"slices"
	"time"

	"retrylint/analyze/backoff"
)

// closeScores returns the hypotheses that cannot be ruled out, best first, and the
// plain crowd whatever its score, unless none but one client is in question.
func closeScores(arrivals []arrival, tolerance float64, prior senders) (scorers []*scorer, crowd *scorer) {
	obedient := allObey(arrivals, tolerance)
	if !obedient && prior.odds <= secondCaller && isShortCall(arrivals) {
		return []*scorer{oneCall(arrivals)}, nil
	}
	all := hypotheses(arrivals, tolerance)
	all[0].standing = all[0].standing || obedient
	if !obedient && goesOnAlone(arrivals) {
		all = slices.DeleteFunc(all, func(h hypothesis) bool { return !h.alone })
	}
	first := race(arrivals, tolerance, all)
	crowd = first[0]
	var refined []hypothesis
	for _, s := range first {
		if h, learnt := s.refined(); learnt && (h.sleep != nil || h.pace != nil || !h.alone) {
			refined = append(refined, h)
		}
	}
	scorers = slices.Concat(first, race(arrivals, tolerance, refined))
	for _, s := range scorers {
		s.score -= s.crowdCost(prior)
	}
	slices.SortStableFunc(scorers, func(a, b *scorer) int { return cmp.Compare(b.score, a.score) })
	best := scorers[0].score
	return slices.DeleteFunc(scorers, func(s *scorer) bool { return s.score < best-margin && !s.standing }), crowd
}

// isShortCall reports whether a few arrivals come in turn, each after a failure.
// Nothing in them can outweigh the odds against a second caller.
func isShortCall(arrivals []arrival) bool {
	return len(arrivals) <= lateDepth+1 && failInTurn(arrivals)
}

// oneCall is the account of a short call. It has no rival, and so needs no score.
func oneCall(arrivals []arrival) *scorer {
	s := &scorer{alone: true, backsOff: true, arrivals: arrivals, progress: make([]progress, len(arrivals))}
	for i := range arrivals {
		switch a := &arrivals[i]; {
		case a.carried != nil:
		case a.proven != none:
			s.link(i, a.proven, backsOff, 1)
		case i > 0 && a.mayFollow(&arrivals[i-1]):
			s.link(i, i-1, backsOff, 1)
		}
	}
	return s
}

// goesOnAlone reports whether a call that was sure over thousands of attempts
// continues as it was. Crowds are by far the dearest hypotheses to rule out.
func goesOnAlone(arrivals []arrival) bool {
	carried := func(a arrival) bool { return a.carried != nil }
	return carried(arrivals[0]) && arrivals[0].carried.Attempts >= longGroup && !slices.ContainsFunc(arrivals[1:], carried) && failInTurn(arrivals)
}

func failInTurn(arrivals []arrival) bool {
	return !overlap(arrivals) && !slices.ContainsFunc(arrivals[:len(arrivals)-1], func(a arrival) bool { return !a.failed })
}

// race scores hypotheses side by side, and drops those that fall far behind.
func race(arrivals []arrival, tolerance float64, hypotheses []hypothesis) []*scorer {
	scorers := make([]*scorer, len(hypotheses))
	for i, h := range hypotheses {
		scorers[i] = &scorer{hypothesis: h, arrivals: arrivals, tolerance: tolerance, score: -h.cost, tallies: new(tallies), progress: make([]progress, 0, len(arrivals))}
	}
	for to := lap; ; to += lap {
		best := math.Inf(-1)
		for _, s := range scorers {
			s.advance(min(to, len(arrivals)))
			best = max(best, s.score)
		}
		if to >= len(arrivals) {
			break
		}
		// A first guess at the chances may be far off, so each gets its second try.
		scorers = slices.DeleteFunc(scorers, func(s *scorer) bool { return s != scorers[0] && !s.standing && s.score < best-hopeless-float64(to)/2 })
	}
	for _, s := range scorers {
		s.finish()
	}
	return scorers
}

// refined returns the hypothesis with the chances that its first run found, and
// the cost of so many numbers.
func (s *scorer) refined() (h hypothesis, learnt bool) {
	h = s.hypothesis
	h.learnt, h.sleep, h.standing = s.tallies, s.narrowedSleep(), false
	for _, row := range s.tallies {
		for _, t := range row {
			if t.trials >= enoughToLearn {
				h.cost, learnt = h.cost+math.Log(t.trials)/2, true
			}
		}
	}
	return h, learnt || h.sleep != s.sleep
}

// narrowedSleep fits the sleep to the links that it gave. Workers that fail in
// waves blur the spike, since each is followed by all of the next wave.
func (s *scorer) narrowedSleep() *Spike {
	var waits []float64
	for _, p := range s.progress {
		if p.linked && p.motive == sleeps {
			waits = append(waits, p.lastWait)
		}
	}
	if len(waits) < leastChoices || s.sleep.to-s.sleep.from < 2*overhead {
		return s.sleep
	}
	slices.Sort(waits)
	narrow, quarter := *s.sleep, len(waits)/4
	low, high := waits[quarter], waits[len(waits)-1-quarter]
	narrow.from, narrow.to = max(low-(high-low)/2-grain, narrow.from), min(high+(high-low)/2+grain, narrow.to)
	return &narrow
}

// crowdCost is the odds against several senders. Repeats of the request lower
// them, and so do those of its neighbours, unless a pace accounts for them.
func (s *scorer) crowdCost(prior senders) float64 {
	odds := prior.odds
	if s.pace != nil {
		odds = prior.amongPolls
	}
	cost := max(-math.Log(odds)-repeatWeight*s.repeats, math.Log(secondCaller))
	if s.alone {
		return max(cost, 0) * count(s.strayed)
	}
	if s.sleep != nil {
		cost += max(math.Log(prior.odds), 0)
	}
	return cost
}

// allObey reports whether the trouble is the first that is seen of the request,
// and each call can have a retry that waited for its hint. Such workers cannot be
// ruled out, however regular their starts. If one of them succeeded during
// another's wait, or gave up, the retries have to come promptly. If they gave up
// and make one steady beat, that is one client whose sleep divides the hint.
func allObey(arrivals []arrival, tolerance float64) bool {
	type wait struct {
		ends, prompt float64
		first        bool
	}
	waits, rests := make([]wait, 0, 8), make(backoff.Schedule, 0, 8)
	var overlapped, lucky, late bool
	for i, a := range arrivals {
		if a.failed != (a.Attempt != nil && a.StatesWait() && a.Failed()) || i == 0 && !a.failed {
			return false
		}
		retry := len(waits) > 0 && a.start >= waits[0].ends
		if retry {
			// A call's first wait has to be followed up, and a later one may be its last.
			at := max(slices.IndexFunc(waits[:min(len(waits), maxCandidates)], func(w wait) bool { return w.first && w.ends <= a.start && a.start <= w.prompt }), 0)
			late = late || a.start > waits[at].prompt
			copy(waits[1:], waits[:at])
			waits = waits[1:]
		} else if len(waits) > 0 {
			overlapped, lucky = true, lucky || !a.failed
		}
		if a.failed {
			w := wait{a.end + a.Signal.Hint.Wait.Seconds() - tolerance, a.end + a.Signal.Hint.Stated.Seconds() + stall, !retry}
			at, _ := slices.BinarySearchFunc(waits, w, func(a, b wait) int { return cmp.Compare(a.ends, b.ends) })
			waits = slices.Insert(waits, at, w)
		}
		if i > 0 {
			rests = append(rests, time.Duration((a.start-arrivals[i-1].end)*float64(time.Second)))
		}
	}
	if gaveUp := len(waits) > 0; !overlapped || (lucky || gaveUp) && late || gaveUp && (lucky || rests.Steady()) {
		return false
	}
	return !slices.ContainsFunc(waits, func(w wait) bool { return w.first })
}
