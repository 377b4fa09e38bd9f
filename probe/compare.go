package probe

import (
	"slices"

	"retrylint/analyze"
	"retrylint/analyze/attempt"
	"retrylint/probe/scorecard"
)

// compare judges the outcome of a run, and reports whether the command failed after
// it had got through. One that does not work in the control has no outcome to judge.
func (q *inquiry) compare(r *run, repeated map[*call]repeats) (findings []analyze.Finding, crashed bool) {
	comparisons := make([]analyze.Comparison, len(r.calls))
	var culprit *analyze.Comparison
	for i, c := range r.calls {
		comparison := &comparisons[i]
		if comparison.Once = q.control.sentOnce(c); repeated[c].flat() {
			comparison.FlatRuns = len(repeated[c])
		}
		if !r.rideable(c) || q.control.ending == scorecard.Failed {
			continue
		}
		comparison.GotThrough, comparison.Emptied, comparison.Outlasted = r.fateOf(c) != abandoned, c.emptied(), r.outlasted(c, repeated)
		comparison.Lost, comparison.CarriedOn = !comparison.GotThrough && r.failure() == "" && q.control.succeeded(c.first()), !r.ended()
		// A failure is put down to the last call that was given up, or else the last of all.
		if culprit == nil || culprit.GotThrough || !comparison.GotThrough && !culprit.Outlasted {
			culprit, r.culprit = comparison, c
		}
	}
	if culprit != nil {
		culprit.Failure = r.failure()
	}
	// One finding stands for all the calls at an endpoint.
	known := slices.Clone(r.outcome.Result.Findings)
	for i, c := range r.calls {
		var attempts []*attempt.Attempt
		for _, request := range c.attempts {
			attempts = append(attempts, request.Attempt)
		}
		if c.guessed && comparisons[i].Lost {
			attempts = attempts[:1] // The rest were its next calls.
		}
		for _, finding := range r.analyzer.Compare(attempts, &comparisons[i]) {
			same := func(f analyze.Finding) bool {
				return f.Rule == finding.Rule && f.Endpoint == finding.Endpoint && f.Confidence > analyze.Possible
			}
			if !slices.ContainsFunc(known, same) {
				findings, known = append(findings, finding), append(known, finding)
			}
		}
	}
	return findings, culprit != nil && culprit.Failure != "" && culprit.GotThrough
}

// outlasted reports whether the call was given up only after a fair wait.
func (r *run) outlasted(c *call, repeated map[*call]repeats) bool {
	switch {
	case c.first().wait > 0 && len(r.control.byKey[c.first().Request]) > 1 && r.refusedAgain(c):
		return true
	case c.through() || len(c.attempts) == 1:
		return false
	case c.guessed && r.failure() == "" && keeps(c.waits().Median(), pace(r.control.byEndpoint[c.first().spot.endpoint])):
		return false
	case c.first().wait > 0:
		return c.obeyedInVain()
	}
	for other, waits := range repeated {
		if other.first().spot == c.first().spot {
			return !waits.flat()
		}
	}
	return c.first().SDK.Jitters || c.longestWait() >= leastBackoff
}

// refusedAgain reports whether a request that several workers send was refused
// once its first wait was over. Which of them gave up then cannot be told.
func (r *run) refusedAgain(c *call) bool {
	same := func(other *request) bool { return other.refused && other.Request == c.first().Request }
	earliest := r.requests[slices.IndexFunc(r.requests, same)]
	return slices.ContainsFunc(r.requests, func(other *request) bool {
		return same(other) && other != earliest && other.EarlyFor(earliest.Attempt) <= attempt.DefaultTolerance
	})
}

// isOutdone recognises the note that guesses at what the comparison knows.
func (r *run) isOutdone(finding *analyze.Finding) bool {
	return finding.Rule == "unretried-throttle" && r.control.ending != scorecard.Failed && slices.ContainsFunc(r.calls, r.rideable)
}

// isPollAtItsPace recognises a poll that was taken for a retry loop because its
// very first round was refused. The control shows its pace.
func (q *inquiry) isPollAtItsPace(finding *analyze.Finding, r *run) bool {
	if r.scenario == nil || !slices.Contains([]string{"missing-backoff", "missing-jitter", "unbounded-retries"}, finding.Rule) {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.calls, func(c *call) bool {
		return c.first().Endpoint() == finding.Endpoint && len(c.attempts) > 1 && keeps(c.waits().Median(), q.control.pollPace(c.first()))
	})
}
