package analyze

import (
	"cmp"

	"retrylint/timeline"
)

// maxTotalEndpoints is how many endpoints a total lists before the uneventful share a row.
const maxTotalEndpoints = 20000

// A Total adds up the results of captures that have nothing to do with one
// another. The zero value is ready for use.
type Total struct {
	result   Result
	coverage timeline.Coverage
	captures int
	callers  int
	rows     map[Endpoint]*totalRow
}

type totalRow struct {
	EndpointSummary
	// telling is the capture's row that the policy is from.
	telling EndpointSummary
}

// Add takes over the result of the named capture.
func (t *Total) Add(name string, part *Result) {
	t.captures++
	t.result.Summary.add(part.Summary)
	earlierCallers := t.callers
	for i := range part.Findings {
		f := &part.Findings[i]
		f.Caller, f.rank.capture = f.Caller+earlierCallers, uint32(t.captures)
		if t.callers = max(t.callers, f.Caller); f.rest != nil {
			t.callers = max(t.callers, f.rest.lastCaller+earlierCallers)
		}
	}
	t.result.Findings = append(t.result.Findings, part.Findings...)
	for _, row := range part.Endpoints {
		t.addEndpoint(row)
	}
	for _, spot := range part.Coverage {
		t.coverage.Merge(spot)
	}
	for i := range part.Traffic {
		part.Traffic[i].Capture = name
	}
	if len(part.Traffic) > 0 {
		t.result.Traffic = mostTroubled(append(t.result.Traffic, part.Traffic...))
	}
}

func (s *Summary) add(part Summary) {
	s.Exchanges += part.Exchanges
	s.Throttled += part.Throttled
	s.Lost += part.Lost
	s.Unseen += part.Unseen
	s.Encrypted += part.Encrypted
	s.Hidden += part.Hidden
	s.Tested = s.Tested || part.Tested
	s.Start, s.End = min(cmp.Or(s.Start, part.Start), cmp.Or(part.Start, s.Start)), max(s.End, part.End)
}

func (t *Total) addEndpoint(part EndpointSummary) {
	if t.rows[part.Endpoint] == nil && len(t.rows) >= maxTotalEndpoints && part.Throttles+part.Retries+part.Findings == 0 {
		part.Endpoint = Endpoint{Method: part.Method, Host: "*", Path: "/*"}
	}
	row := t.rows[part.Endpoint]
	if row == nil {
		if t.rows == nil {
			t.rows = map[Endpoint]*totalRow{}
		}
		t.rows[part.Endpoint] = &totalRow{part, part}
		return
	}
	row.Calls += part.Calls
	row.Throttles += part.Throttles
	row.Retries += part.Retries
	row.Wasted += part.Wasted
	row.Findings += part.Findings
	row.Ambiguous = row.Ambiguous || part.Ambiguous
	row.add(part.chances)
	if part.Policy != "" && (row.Policy == "" || compareEndpoints(part, row.telling) < 0) {
		row.Policy, row.Rates, row.telling = part.Policy, part.Rates, part
	}
}

// Result returns the sum. It is the last call.
func (t *Total) Result() *Result {
	result := &t.result
	result.Coverage = t.coverage.BlindSpots()
	for _, row := range t.rows {
		result.Endpoints = append(result.Endpoints, row.EndpointSummary)
	}
	sortEndpoints(result.Endpoints)
	if t.captures == 1 {
		for i := range result.Traffic {
			result.Traffic[i].Capture = ""
		}
		return result
	}
	for i := range result.Findings {
		if f := &result.Findings[i]; f.OutOf.row != nil && t.rows[f.OutOf.row.Endpoint] != nil {
			f.OutOf = t.rows[f.OutOf.row.Endpoint].denominatorOf(f)
		}
	}
	return result
}
