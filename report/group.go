package report

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"

	"retrylint/analyze"
	"retrylint/timeline"
)

// A group is the findings of one fault that come from one line of code. It
// embeds the one that shows the fault best.
type group struct {
	*analyze.Finding
	fault     analyze.Fingerprint
	members   []*analyze.Finding
	scenarios []string
	// others are its further endpoints, where it stands for several groups.
	others []analyze.Endpoint
}

// groups are what CI systems keep apart, and a baseline accepts.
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
	if showsBetter(f, g.Finding) {
		g.Finding = f
	}
}

// showsBetter prefers the surer finding, then one with a statistic, with a cause, or with
// more attempts to go by.
func showsBetter(f, than *analyze.Finding) bool {
	if f.Confidence != than.Confidence {
		return f.Confidence > than.Confidence
	}
	if f.Pooled != than.Pooled {
		return f.Pooled
	}
	if (f.Cause == "") != (than.Cause == "") {
		return f.Cause != ""
	}
	return f.Attempts > than.Attempts
}

// faultsOf returns what people read: the groups that one fix cures at one host are one,
// whatever their endpoints.
func faultsOf(groups []*group) []*group {
	type cause struct{ rule, level, host, sdk, code, fix string }
	var faults []*group
	byCause := map[cause]*group{}
	for _, g := range groups {
		key := cause{g.Rule, g.fault.Level, g.fault.Host, g.SDK, describeCode(g.Code), withoutNumbers(g.Fix)}
		same := byCause[key]
		if same == nil {
			byCause[key], faults = g, append(faults, g)
			continue
		}
		same.members = append(same.members, g.members...)
		if showsBetter(g.Finding, same.Finding) {
			same.Finding, g.Finding = g.Finding, same.Finding
		}
		same.others = append(same.others, g.Endpoint)
		same.scenarios = append(same.scenarios, slices.DeleteFunc(g.scenarios, func(s string) bool { return slices.Contains(same.scenarios, s) })...)
	}
	return faults
}

// withoutNumbers lets a fix that names a wait be the same for any wait.
func withoutNumbers(sentence string) string {
	return strings.Map(func(r rune) rune {
		if r == '.' || unicode.IsDigit(r) {
			return -1
		}
		return r
	}, sentence)
}

// count is how many findings it has. In a storm, its members are only a sample.
func (g *group) count() (total int) {
	for _, f := range g.members {
		total += f.Count()
	}
	return total
}

// outOf adds up the chances for the fault at its endpoints, or is 0 if unknown.
func (g *group) outOf() (total int) {
	counted := map[analyze.Denominator]bool{}
	for _, f := range g.members {
		if !counted[f.OutOf] {
			counted[f.OutOf], total = true, total+f.OutOf.Count
		}
	}
	return total
}
