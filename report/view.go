package report

import (
	"iter"
	"sync"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
)

// A view is a report as the formats need it, the same for a lint and a probe.
type view struct {
	*Report
	// levels counts the findings at each level.
	levels [analyze.Error + 1]int
	total  int
	faults func() []*group
}

func newView(r *Report) *view {
	v := &view{Report: r}
	v.faults = sync.OnceValue(func() []*group { return faultsOf(v.groups()) })
	for _, f := range v.findings() {
		v.levels[f.Level] += f.Count()
		v.total += f.Count()
	}
	return v
}

// findings yields each finding with the name of its scenario, if it has one.
func (v *view) findings() iter.Seq2[string, *analyze.Finding] {
	if v.Scorecard == nil {
		return findingsIn(scorecard.Scenario{Findings: v.Result.Findings})
	}
	return findingsIn(v.runs()...)
}

func findingsIn(scenarios ...scorecard.Scenario) iter.Seq2[string, *analyze.Finding] {
	return func(yield func(string, *analyze.Finding) bool) {
		for _, scenario := range scenarios {
			for i := range scenario.Findings {
				if !yield(scenario.Name, &scenario.Findings[i]) {
					return
				}
			}
		}
	}
}

// head returns at most the first n of a list, and how many are left out.
func head[T any](list []T, n int) (kept []T, rest int) {
	n = min(n, len(list))
	return list[:n], len(list) - n
}
