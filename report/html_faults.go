package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"retrylint/analyze"
)

const (
	maxPageFaults = 2000
	// Besides the call that shows it best, a fault has up to maxFurtherCalls,
	// and the page maxPageFurtherCalls in all.
	maxFurtherCalls     = 20
	maxPageFurtherCalls = 1000
)

type pageFaults struct {
	List    []*pageFault
	Filters []pageFilter
	LeftOut string
}

// A pageFilter is a choice among the values that the faults have.
type pageFilter struct {
	Name    string
	Options []pageOption
}

type pageOption struct {
	Value  string
	Faults int
}

type pageFault struct {
	// ID stays the same from one report to the next.
	ID                      string
	Rule, Level, Title, Why string
	Extent                  string
	Findings                int
	// The lists are what the fault can be filtered by.
	Hosts, Endpoints, Scenarios lines
	// Calls start with the one that shows the fault best.
	Calls []*pageCall
	// Unlisted counts the findings that Calls lacks.
	Unlisted int
}

// lines are values for an attribute. Inert text has no line feed of its own.
type lines []string

func (l lines) String() string { return strings.Join(l, "\n") }

type pageCall struct {
	ID, Scenario, URL   string
	Message, Cause, Fix string
	Code                []string
	Origin, Confidence  string
	Timeline            *timelineChart
	Waits               *waitChart
}

func (v *view) pageFaults() (faults pageFaults) {
	groups, rest := head(v.faults(), maxPageFaults)
	if rest > 0 {
		faults.LeftOut = leftOut(rest)
	}
	scenarioOf := map[*analyze.Finding]string{}
	for scenario, f := range findingsIn(v.runs()...) {
		scenarioOf[f] = inert(scenario)
	}
	further := min(maxFurtherCalls, maxPageFurtherCalls/max(len(groups), 1))
	seen := map[analyze.Fingerprint]int{}
	for _, g := range groups {
		seen[g.fault]++
		fault := v.newPageFault(g, g.Rule+"-"+strings.Replace(fingerprint(g.fault, seen[g.fault])[8:], ":", "-", 1))
		shown := tellingCalls(g, further, scenarioOf)
		for i, f := range shown {
			call := newPageCall(f, shown)
			call.ID, call.Scenario = fmt.Sprint(fault.ID, "-call-", i+1), scenarioOf[f]
			fault.Calls = append(fault.Calls, call)
		}
		fault.Unlisted = g.count() - len(shown)
		faults.List = append(faults.List, fault)
	}
	faults.Filters = filtersOf(faults.List)
	return faults
}

func (v *view) newPageFault(g *group, id string) *pageFault {
	fault := &pageFault{
		ID: id, Rule: g.Rule, Level: g.Level.String(), Title: g.endpoint(), Extent: g.extent(),
		Findings: g.count(), Scenarios: inertAll(g.scenarios),
	}
	if i := slices.IndexFunc(v.Rules, func(rule *analyze.Rule) bool { return rule.ID == g.Rule }); i >= 0 {
		fault.Why = v.Rules[i].Summary + " " + v.Rules[i].Why
	}
	seen := map[analyze.Endpoint]bool{}
	for _, f := range g.members {
		if !seen[f.Endpoint] {
			seen[f.Endpoint] = true
			fault.Endpoints, fault.Hosts = append(fault.Endpoints, brief(f.Endpoint.String())), append(fault.Hosts, brief(f.Endpoint.Host))
		}
	}
	slices.Sort(fault.Hosts)
	fault.Hosts = slices.Compact(fault.Hosts)
	return fault
}

// tellingCalls always has a call of each scenario, for the scorecard to lead to.
// Of the rest, those at further endpoints come first.
func tellingCalls(g *group, further int, scenarioOf map[*analyze.Finding]string) []*analyze.Finding {
	shown := []*analyze.Finding{g.Finding}
	take := func(limit int, alike func(a, b *analyze.Finding) bool) {
		for _, f := range g.members {
			if len(shown) <= limit && !slices.ContainsFunc(shown, func(other *analyze.Finding) bool { return alike(f, other) }) {
				shown = append(shown, f)
			}
		}
	}
	take(len(g.members), func(a, b *analyze.Finding) bool { return scenarioOf[a] == scenarioOf[b] })
	take(further, func(a, b *analyze.Finding) bool { return a.Endpoint == b.Endpoint })
	take(further, func(a, b *analyze.Finding) bool { return a == b })
	return shown
}

var confidenceTexts = [...]string{
	analyze.Possible: "Possible: there is an innocent reading",
	analyze.Likely:   "Likely: inferred from the traffic",
	analyze.Certain:  "Certain: proved by the traffic",
}

func newPageCall(f *analyze.Finding, siblings []*analyze.Finding) *pageCall {
	call := &pageCall{
		URL: brief(f.URL), Message: brief(f.Message), Cause: brief(f.Cause), Fix: brief(f.Fix),
		Code: codeLines(f.Code), Origin: describeOrigin(f.Origin),
		Confidence: confidenceTexts[f.Confidence], Timeline: newTimelineChart(f),
	}
	if f == siblings[0] {
		call.Waits = newWaitChart(f, siblings[1:])
	}
	return call
}

func filtersOf(faults []*pageFault) []pageFilter {
	filter := func(name string, valuesOf func(*pageFault) []string) pageFilter {
		counts := map[string]int{}
		for _, fault := range faults {
			for _, value := range valuesOf(fault) {
				counts[value]++
			}
		}
		choice := pageFilter{Name: name}
		for _, value := range slices.Sorted(maps.Keys(counts)) {
			choice.Options = append(choice.Options, pageOption{value, counts[value]})
		}
		return choice
	}
	return slices.DeleteFunc([]pageFilter{
		filter("level", func(f *pageFault) []string { return []string{f.Level} }),
		filter("rule", func(f *pageFault) []string { return []string{f.Rule} }),
		filter("host", func(f *pageFault) []string { return f.Hosts }),
		filter("scenario", func(f *pageFault) []string { return f.Scenarios }),
	}, func(choice pageFilter) bool { return len(choice.Options) == 0 })
}
