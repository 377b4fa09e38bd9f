package analyze

import (
	"cmp"
	"slices"

	"retrylint/analyze/attempt"
)

type endpointTally struct {
	EndpointSummary
	requests int
	policy   policy
	// schedules counts the calls that had enough waits of their own to judge.
	schedules int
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
}

func (t *tallies) summaries() []EndpointSummary {
	var rows []EndpointSummary
	for _, tally := range *t {
		if tally.requests > 0 {
			tally.Calls, tally.Policy = tally.requests-tally.Retries, tally.policy.String()
			rows = append(rows, tally.EndpointSummary)
		}
	}
	slices.SortFunc(rows, func(a, b EndpointSummary) int {
		return cmp.Or(
			cmp.Compare(b.Findings, a.Findings), cmp.Compare(b.Throttles, a.Throttles), cmp.Compare(b.Retries, a.Retries),
			cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Method, b.Method),
		)
	})
	return rows
}
