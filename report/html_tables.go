package report

import (
	"fmt"
	"slices"

	"retrylint/probe/scorecard"
)

const maxPageEndpoints = 2000

type pageScorecard struct {
	Control *pageScenario
	// LeftOut names the endpoints at which no scenario was aimed.
	LeftOut string
	Rows    []pageScenario
}

type pageScenario struct {
	Name, Result, Fault, Behaviour string
	Endpoints                      []string
	MoreEndpoints                  int
	Evidence                       []pageLink
}

type pageLink struct{ Text, ID string }

func (v *view) pageScorecard(faults []*pageFault) *pageScorecard {
	if v.Scorecard == nil {
		return nil
	}
	card := &pageScorecard{}
	if control, ran := v.control(); ran {
		row := newPageScenario(control, faults)
		row.Fault = "No faults: the run to which the others are compared."
		if control.Result != scorecard.Fail {
			row.Result = string(v.Scorecard.Control.Ending)
		}
		card.Control, card.LeftOut = &row, listEndpoints(v.Scorecard.Control.LeftOut)
	}
	for _, scenario := range v.scenarios() {
		card.Rows = append(card.Rows, newPageScenario(scenario, faults))
	}
	return card
}

func newPageScenario(s scorecard.Scenario, faults []*pageFault) pageScenario {
	endpoints, rest := head(s.Endpoints, maxNamedEndpoints)
	row := pageScenario{
		Name: inert(s.Name), Result: string(s.Result), Fault: brief(s.Fault), Behaviour: brief(s.Behaviour),
		Endpoints: namesOf(endpoints, brief), MoreEndpoints: rest,
	}
	for _, fault := range faults {
		i := slices.IndexFunc(fault.Calls, func(call *pageCall) bool { return call.Scenario == row.Name })
		if i >= 0 && !slices.ContainsFunc(row.Evidence, func(link pageLink) bool { return link.Text == fault.Rule }) {
			row.Evidence = append(row.Evidence, pageLink{fault.Rule, fault.Calls[i].ID})
		}
	}
	return row
}

type pageEndpoints struct {
	Columns []string
	Rows    []pageEndpoint
	// Unknown says that some counts are.
	Unknown bool
	LeftOut string
}

type pageEndpoint struct {
	Name, Policy string
	Counts       []string
	// Fault is the ID of its first fault, or "".
	Fault string
}

func (v *view) pageEndpoints(faults []*pageFault) pageEndpoints {
	firstFault := map[string]string{}
	for _, fault := range slices.Backward(faults) {
		for _, endpoint := range fault.Endpoints {
			firstFault[endpoint] = fault.ID
		}
	}
	table := pageEndpoints{Columns: endpointHeader}
	listed, rest := head(v.Result.Endpoints, maxPageEndpoints)
	for _, e := range listed {
		name := brief(e.String())
		table.Unknown = table.Unknown || e.Ambiguous
		table.Rows = append(table.Rows, pageEndpoint{name, brief(e.Policy), endpointCounts(e), firstFault[name]})
	}
	if rest > 0 {
		table.LeftOut = fmt.Sprintf("Left out: %s, with the fewest findings and throttles. --format json has them all.", counted(rest, "more endpoint"))
	}
	return table
}
