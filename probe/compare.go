package probe

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
	"retrylint/probe/trial"
	"retrylint/provider"
	"retrylint/proxy/fault"
)

// A fate is what became of the work that a refused call was to do.
type fate uint8

const (
	// unknown is a call that might still have come back.
	unknown fate = iota
	// delivered got through, and replaced had its work done by another request.
	delivered
	replaced
	// abandoned is known not to have been done.
	abandoned
)

func (r *run) fateOf(c *call) fate {
	switch {
	case c.through() && c.emptied():
		return abandoned
	case c.through() && c.guessed && r.fellShort(c):
		return abandoned
	case c.through():
		return delivered
	case r.rideable(c) && r.replaces(c):
		return replaced
	case r.ended() && (c.brief() || r.outcome.Stop == trial.NotStopped || r.failure() != "" || r.waitedOut(c)):
		return abandoned
	case r.rideable(c) && r.carriedOn(c):
		return abandoned
	}
	return unknown
}

func (r *run) waitedOut(c *call) bool {
	return r.outcome.Ended.After(c.last().Answered.Time().Add(c.last().wait))
}

// fellShort decides whether a request that differs from run to run was resent, or
// only followed by the next: by how much arrived in all, or else by the pace.
func (r *run) fellShort(c *call) bool {
	first := c.first()
	usual := r.control.byEndpoint[first.spot.endpoint]
	if !first.write || c.last().held {
		return false
	}
	if r.control.ending != scorecard.Succeeded || !r.ended() {
		beat := pace(usual)
		return c.last().BodySize < first.BodySize*3/2 && !slices.ContainsFunc(c.waits(), func(wait time.Duration) bool { return !keeps(wait, beat) })
	}
	arrived := func(requests []*request) (count, size int) {
		for _, other := range requests {
			if other.spot.endpoint == first.spot.endpoint && other.done() {
				count, size = count+1, size+int(other.BodySize)
			}
		}
		return count, size
	}
	count, size := arrived(r.requests)
	usualCount, usualSize := arrived(usual)
	return count < usualCount && size+int(first.BodySize)*3/4 <= usualSize
}

// replaces reports whether a later request did the call's work: a fallback, the
// same items in other batches, or a poll's next round.
func (r *run) replaces(c *call) bool {
	first, control := c.first(), r.control
	if !first.write && len(control.byKey[first.Request]) > 1 && (control.pollPace(first) > 0 || r.didEver(first)) {
		return true
	}
	return slices.ContainsFunc(r.after(first), func(next *request) bool {
		switch {
		case !next.done():
			return false
		case control.sent(next):
			return isNextRound(first, next) && pace(control.byEndpoint[first.spot.endpoint]) >= leastPace
		case next.spot.endpoint == first.spot.endpoint:
			return !next.held && (control.sent(first) || !first.write)
		case r.scenario.Name == fault.Batch:
			return true
		case next.held:
			// Beyond a held write, the control cannot say what is new.
			return next.Path() == first.Path() || next.BodySize > 0 && next.BodySize == first.BodySize
		}
		return control.byEndpoint[next.spot.endpoint] == nil && next.write == first.write && next.Effect != provider.SignsIn &&
			(next.channel == provider.Telemetry) == (first.channel == provider.Telemetry)
	})
}

func (r *run) didEver(like *request) bool {
	return slices.ContainsFunc(r.requests, func(other *request) bool { return other.Request == like.Request && other.done() })
}

// isNextRound recognises a read of the same resource that only counts on, as
// against one that asks for another page or record.
func isNextRound(first, next *request) bool {
	if first.write || next.Resource != first.Resource {
		return false
	}
	_, query, _ := strings.Cut(first.Target, "?")
	_, nextQuery, _ := strings.Cut(next.Target, "?")
	before, _ := url.ParseQuery(query)
	after, _ := url.ParseQuery(nextQuery)
	for name, values := range after {
		if !slices.Equal(values, before[name]) && !slices.Contains(roundCounters, strings.ToLower(name)) {
			return false
		}
	}
	return query != nextQuery
}

var roundCounters = []string{"_", "attempt", "i", "n", "poll", "r", "round", "seq", "since", "t", "tick", "time", "ts"}

// carriedOn reports whether a command that was stopped had left the call behind:
// it had its time to come back, and did the next piece of work instead.
func (r *run) carriedOn(c *call) bool {
	last := c.last()
	if r.outcome.Ended.Sub(c.dueAt()) < trial.QuietSpell {
		return false
	}
	return slices.ContainsFunc(r.after(last), func(next *request) bool {
		sameEndpoint := next.spot.endpoint == last.spot.endpoint
		return next.held && !sameEndpoint || !r.control.finite() && sameEndpoint && next.done()
	})
}

func (t *traffic) heldAt(endpoint string) bool {
	return slices.ContainsFunc(t.requests, func(r *request) bool { return r.held && r.spot.endpoint == endpoint })
}

// compare judges the outcome of a run. A command that does not work in the control
// has none to judge, but the votes on its backoff still count.
func (q *inquiry) compare(r *run, votes map[*call]vote) (findings []analyze.Finding, crashed bool) {
	var comparisons []*analyze.Comparison
	var culprit *analyze.Comparison
	excused := q.control.ending == scorecard.Failed
	for _, c := range r.calls {
		if !r.rideable(c) {
			continue
		}
		fate := r.fateOf(c)
		comparison := &analyze.Comparison{
			GotThrough: fate != abandoned, Emptied: c.emptied(), Outlasted: r.outlasted(c, votes),
			Lost:      fate == abandoned && r.failure() == "" && !excused && q.control.succeeded(c.first()),
			CarriedOn: !r.ended(),
		}
		if v := votes[c]; v.flat() {
			comparison.Runs, comparison.FlatRuns = v.runs, v.flatRuns
		}
		attempts := c.attempts
		if c.guessed && fate == abandoned && (c.through() || r.failure() == "") {
			attempts = attempts[:1] // The rest were its next calls.
		}
		for _, request := range attempts {
			comparison.Attempts = append(comparison.Attempts, request.Attempt)
		}
		comparisons = append(comparisons, comparison)
		if culprit == nil || culprit.GotThrough || !comparison.GotThrough && !culprit.Outlasted {
			culprit = comparison
		}
	}
	if culprit != nil && !excused {
		culprit.Failure = r.failure()
	}
	// One finding stands for all the calls that an endpoint lost.
	for _, comparison := range comparisons {
		for _, finding := range r.analyzer.Compare(comparison) {
			if !slices.ContainsFunc(findings, func(f analyze.Finding) bool { return f.Rule == finding.Rule && f.Endpoint == finding.Endpoint }) {
				findings = append(findings, finding)
			}
		}
	}
	return findings, culprit != nil && culprit.Failure != "" && culprit.GotThrough
}

// outlasted reports whether the call was given up only after a fair wait.
func (r *run) outlasted(c *call, votes map[*call]vote) bool {
	switch {
	case c.through() || len(c.attempts) == 1:
		return false
	case c.guessed && r.failure() == "" && keeps(c.waits().Median(), pace(r.control.byEndpoint[c.first().spot.endpoint])):
		return false
	case c.first().wait > 0:
		return c.obeyedInVain()
	}
	for voted, v := range votes {
		if voted.first().spot == c.first().spot {
			return !v.flat()
		}
	}
	return c.first().SDK.Jitters || c.longestWait() >= leastBackoff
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
