package link

import (
	"cmp"
	"math"
	"slices"
)

// closeScores returns the hypotheses that cannot be ruled out, best first, and the
// plain crowd whatever its score.
// repeated is the share of the endpoint's requests that have several senders.
func closeScores(arrivals []arrival, tolerance, repeated float64) (scorers []*scorer, crowd *scorer) {
	first := race(arrivals, tolerance, hypotheses(arrivals, tolerance))
	crowd = first[0]
	var refined []hypothesis
	for _, s := range first {
		if h, learnt := s.refined(); learnt {
			refined = append(refined, h)
		}
	}
	scorers = append(first, race(arrivals, tolerance, refined)...)
	for _, s := range scorers {
		s.score -= s.crowdCost(repeated)
	}
	slices.SortStableFunc(scorers, func(a, b *scorer) int { return cmp.Compare(b.score, a.score) })
	best := scorers[0].score
	return slices.DeleteFunc(scorers, func(s *scorer) bool { return s.score < best-margin && (s != crowd || !allObey(arrivals, tolerance)) }), crowd
}

// race scores hypotheses side by side, and drops those that fall far behind.
func race(arrivals []arrival, tolerance float64, hypotheses []hypothesis) []*scorer {
	scorers := make([]*scorer, len(hypotheses))
	for i, h := range hypotheses {
		scorers[i] = &scorer{hypothesis: h, arrivals: arrivals, tolerance: tolerance, score: -h.cost}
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
		scorers = slices.DeleteFunc(scorers, func(s *scorer) bool { return s != scorers[0] && s.score < best-hopeless-float64(to)/2 })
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
	h.learnt = &s.tallies
	for _, row := range s.tallies {
		for _, t := range row {
			if t.trials >= enoughToLearn {
				h.cost, learnt = h.cost+math.Log(t.trials)/2, true
			}
		}
	}
	return h, learnt
}

// crowdCost is the odds against several senders. Repeats of the request lower
// them, and so do those of its neighbours, unless a pace accounts for them.
func (s *scorer) crowdCost(repeated float64) float64 {
	if s.alone && !s.strayed {
		return 0
	}
	if s.pace != nil {
		repeated = 0
	}
	return max(-math.Log(secondCaller+repeated)-repeatWeight*s.repeats, 0)
}

// allObey reports whether the trouble is the first that is seen of the request,
// and every failure can have a retry that waited for its hint. Such workers cannot
// be ruled out, however regular their starts. A success during a wait is rare for
// another worker, so then the retries have to come promptly.
func allObey(arrivals []arrival, tolerance float64) bool {
	var deadlines []float64
	var overlapped, lucky, late bool
	for _, a := range arrivals {
		if len(deadlines) > 0 && a.start >= deadlines[0]-tolerance {
			deadlines, late = deadlines[1:], late || a.start > deadlines[0]+promptSlack.Seconds()
		} else if len(deadlines) > 0 {
			overlapped, lucky = true, lucky || !a.failed
		}
		if a.failed && !a.StatesWait() {
			return false
		} else if a.failed {
			deadline := a.end + a.Signal.Hint.Wait.Seconds()
			at, _ := slices.BinarySearch(deadlines, deadline)
			deadlines = slices.Insert(deadlines, at, deadline)
		}
	}
	return arrivals[0].failed && overlapped && len(deadlines) == 0 && (!lucky || !late)
}
