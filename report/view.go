package report

import (
	"cmp"
	"iter"
	"slices"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
	"retrylint/timeline"
)

// A view is a report as the formats need it, the same for a lint and a probe.
type view struct {
	*Report
	// levels counts the findings at each level.
	levels [analyze.Error + 1]int
	total  int
}

func newView(r *Report) *view {
	v := &view{Report: r}
	for _, f := range v.findings() {
		v.levels[f.Level]++
		v.total++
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

// A group is the findings of one fault that come from one line of code. It
// embeds the one that shows the fault best.
type group struct {
	*analyze.Finding
	fault     analyze.Fingerprint
	members   []*analyze.Finding
	scenarios []string
}

func (v *view) groups() []*group { return groupsOf(v.findings()) }

// groupsOf returns the worst first, and then in order of first appearance.
func groupsOf(findings iter.Seq2[string, *analyze.Finding]) []*group {
	type key struct {
		fault analyze.Fingerprint
		code  timeline.CodeLocation
	}
	var groups []*group
	byKey := map[key]*group{}
	for scenario, f := range findings {
		k := key{fault: f.Fingerprint()}
		if f.Code != nil {
			k.code = timeline.CodeLocation{File: f.Code.File, Line: f.Code.Line, Column: f.Code.Column}
		}
		g := byKey[k]
		if g == nil {
			g = &group{Finding: f, fault: k.fault}
			byKey[k] = g
			groups = append(groups, g)
		}
		g.add(scenario, f)
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.Level, a.Level) })
	return groups
}

func (g *group) add(scenario string, f *analyze.Finding) {
	g.members = append(g.members, f)
	if scenario != "" && !slices.Contains(g.scenarios, scenario) {
		g.scenarios = append(g.scenarios, scenario)
	}
	if f.Confidence > g.Confidence || (f.Confidence == g.Confidence && g.Cause == "" && f.Cause != "") {
		g.Finding = f
	}
}

// head returns at most the first n of a list, and how many are left out.
func head[T any](list []T, n int) (kept []T, rest int) {
	n = min(n, len(list))
	return list[:n], len(list) - n
}
