package probe

import (
	"net/url"
	"retrylint/probe/scorecard"
	"retrylint/probe/trial"
	"retrylint/provider"
	"retrylint/proxy/fault"
	"slices"
	"strings"
	"time"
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
			(next.Channel == provider.Telemetry) == (first.Channel == provider.Telemetry)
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
