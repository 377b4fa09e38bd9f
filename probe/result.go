package probe

import (
	"cmp"
	"slices"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
	"retrylint/proxy/fault"
	"retrylint/timeline"
)

// A Result is a scorecard and what stood in its way.
type Result struct {
	Scorecard scorecard.Scorecard
	// Total is the counts, unsifted findings and blind spots of all runs.
	Total analyze.Result
	// Unchecked says why the probe was not finished or tested nothing, or is "".
	Unchecked string
	// Interception is that of all runs together.
	Interception timeline.Interception
}

func (r *Result) add(row scorecard.Scenario) {
	r.Scorecard.Scenarios = append(r.Scorecard.Scenarios, row)
}

func (r *Result) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(r.Scorecard.Notes, note) {
			r.Scorecard.Notes = append(r.Scorecard.Notes, note)
		}
	}
}

// compareHintForms names a cause that no single run can show.
func (r *Result) compareHintForms() {
	var obeysSeconds, missesDate bool
	for _, row := range r.Scorecard.Scenarios {
		early := slices.ContainsFunc(row.Findings, func(f analyze.Finding) bool { return f.Rule == "early-retry" })
		obeysSeconds = obeysSeconds || row.Name == fault.Default && row.Result == scorecard.Pass && !early
		missesDate = missesDate || row.Name == fault.AsDate && early
	}
	if obeysSeconds && missesDate {
		r.note("The client obeys Retry-After in seconds but not as a date: parse both forms.")
	}
}

func (r *Result) tally(run *analyze.Result) {
	total := &r.Total.Summary
	total.Exchanges += run.Summary.Exchanges
	total.Throttled += run.Summary.Throttled
	total.Tested = total.Tested || run.Summary.Tested
	total.Hidden += run.Summary.Hidden
	total.Start, total.End = cmp.Or(total.Start, run.Summary.Start), max(total.End, run.Summary.End)
	r.Total.Findings = append(r.Total.Findings, run.Findings...)
	for _, spot := range run.Coverage {
		same := func(known timeline.BlindSpot) bool { return known.Kind == spot.Kind && known.Detail == spot.Detail }
		if i := slices.IndexFunc(r.Total.Coverage, same); i >= 0 {
			r.Total.Coverage[i].Count += spot.Count
		} else {
			r.Total.Coverage = append(r.Total.Coverage, spot)
		}
	}
}
