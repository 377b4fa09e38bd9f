package analyze

import (
	"cmp"
	"slices"

	"retrylint/analyze/attempt"
	"retrylint/analyze/link"
)

type endpointTally struct {
	EndpointSummary
	policy policy
	// schedules counts the calls that had enough waits of their own to judge.
	schedules int
}

// chances are the counts that a fault's denominator is taken from.
type chances struct {
	// failures counts attempts; failedCalls and throttledCalls the calls with one.
	requests, failures, failedCalls, throttledCalls int
}

func (c *chances) add(other chances) {
	*c = chances{c.requests + other.requests, c.failures + other.failures, c.failedCalls + other.failedCalls, c.throttledCalls + other.throttledCalls}
}

// tallies are by the index of their place.
type tallies []*endpointTally

func (t *tallies) at(place *attempt.Place) *endpointTally {
	for len(*t) <= place.Index {
		*t = append(*t, &endpointTally{})
	}
	return (*t)[place.Index]
}

func (t *tallies) count(a *attempt.Attempt) {
	tally := t.at(a.Place)
	if tally.requests++; tally.requests == 1 {
		tally.Endpoint = a.Place.Endpoint
	}
	if a.Signal.Kind.IsThrottle() {
		tally.Throttles++
	}
	if a.InTrouble() {
		tally.failures++
	}
}

// observe counts an incident's calls. Where those are a guess, it counts only
// the retries that every reading has.
func (t *tallies) observe(in incident) {
	if len(in.readings[0]) == 0 {
		return
	}
	tally := t.at(in.readings[0][0].First.Place)
	retries, wasted := countRetries(in.readings[0])
	if in.Ambiguous {
		for _, reading := range in.readings[1:] {
			otherRetries, otherWasted := countRetries(reading)
			retries, wasted = min(retries, otherRetries), min(wasted, otherWasted)
		}
		tally.Ambiguous = true
		tally.policy.observeGuess(in.Incident)
	}
	tally.Retries, tally.Wasted = tally.Retries+retries, tally.Wasted+wasted
	for _, call := range in.readings[0] {
		if len(call.Retries) >= call.BackoffWaits && len(call.OwnRetries()) >= call.BackoffWaits {
			tally.schedules++
		}
		if !in.Ambiguous {
			tally.observe(call)
		}
	}
}

func countRetries(reading []*Call) (retries, wasted int) {
	for _, call := range reading {
		if wasted += call.Wasted; !call.Poll {
			retries += call.Attempts - 1
		}
	}
	return retries, wasted
}

func (t *endpointTally) observe(call *Call) {
	t.policy.observe(call)
	if call.First.Failed() {
		t.failedCalls++
	}
	throttled := func(r link.Retry) bool { return r.Next.Signal.Kind.IsThrottle() }
	if call.First.Signal.Kind.IsThrottle() || slices.ContainsFunc(call.Retries, throttled) {
		t.throttledCalls++
	}
}

// denominatorOf counts the chances that a client had to commit a fault.
func (t *EndpointSummary) denominatorOf(f *Finding) Denominator {
	first := f.Evidence[0]
	byAttempt := t.Ambiguous || first.Number == 0
	switch {
	case first.Throttled && byAttempt:
		return Denominator{t.Throttles, "throttle", t}
	case first.Throttled:
		return Denominator{t.throttledCalls, "throttled call", t}
	case first.Failed && byAttempt:
		return Denominator{t.failures, "failure", t}
	case first.Failed:
		return Denominator{t.failedCalls, "failed call", t}
	}
	return Denominator{t.requests, "request", t}
}

func (t *tallies) summaries() []EndpointSummary {
	var rows []EndpointSummary
	for _, tally := range *t {
		if tally.requests > 0 {
			tally.Calls, tally.Policy = tally.requests-tally.Retries, tally.policy.String()
			tally.Rates = tally.policy.rates
			rows = append(rows, tally.EndpointSummary)
		}
	}
	sortEndpoints(rows)
	return rows
}

func sortEndpoints(rows []EndpointSummary) { slices.SortFunc(rows, compareEndpoints) }

// compareEndpoints puts the most findings and throttles first.
func compareEndpoints(a, b EndpointSummary) int {
	return cmp.Or(
		cmp.Compare(b.Findings, a.Findings), cmp.Compare(b.Throttles, a.Throttles), cmp.Compare(b.Retries, a.Retries),
		cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Method, b.Method),
	)
}
