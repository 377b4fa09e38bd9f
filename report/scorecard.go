package report

import (
	"fmt"
	"slices"
	"strings"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
)

// controlName stands for the scenario of a finding that was made without faults.
const controlName = "control"

// maxNamedEndpoints keeps a row of the scorecard to a few lines.
const maxNamedEndpoints = 3

func (v *view) scenarios() []scorecard.Scenario {
	if v.Scorecard == nil {
		return nil
	}
	return v.Scorecard.Scenarios
}

// control returns the run without faults as a row, if there was one.
func (v *view) control() (row scorecard.Scenario, ran bool) {
	if v.Scorecard == nil || v.Scorecard.Control.Ending == "" {
		return row, false
	}
	control := &v.Scorecard.Control
	grounds := analyze.Grounds{Findings: control.Findings, FailOn: v.FailOn, Tested: control.Ending != scorecard.Failed}
	return scorecard.Scenario{Name: controlName, Result: scorecard.ResultOf(grounds.Status()), Behaviour: control.Behaviour, Findings: control.Findings}, true
}

// runs are the control and the scenarios.
func (v *view) runs() []scorecard.Scenario {
	if control, ran := v.control(); ran {
		return append([]scorecard.Scenario{control}, v.scenarios()...)
	}
	return v.scenarios()
}

// controlLine says what the command did without faults, or is "".
func (v *view) controlLine() string {
	if control, ran := v.control(); ran {
		return "Control, with no faults: " + outcomeOf(control) + "."
	}
	return ""
}

func scoreOf(card *scorecard.Scorecard) string {
	score := fmt.Sprintf("%s: %d passed, %d failed, %d untested",
		counted(len(card.Scenarios), "scenario"), card.Count(scorecard.Pass), card.Count(scorecard.Fail), card.Count(scorecard.Untested))
	if skipped := card.Count(scorecard.Skipped); skipped > 0 {
		score += fmt.Sprintf(", %d skipped", skipped)
	}
	if findings := len(card.Control.Findings); findings > 0 {
		score += "; " + counted(findings, "finding") + " in the control"
	}
	return score + "."
}

// outcomeOf is what the client did, where, and the rules that it broke.
func outcomeOf(s scorecard.Scenario) string {
	outcome := brief(s.Behaviour)
	if len(s.Endpoints) > 0 && (s.Result == scorecard.Fail || s.Result == scorecard.Untested) {
		outcome += ", at " + listEndpoints(s.Endpoints)
	}
	var rules []string
	for i := range s.Findings {
		if rule := s.Findings[i].Rule; !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	if rules != nil {
		outcome += " (" + strings.Join(rules, ", ") + ")"
	}
	return outcome
}

func listEndpoints(endpoints []analyze.Endpoint) string {
	named, rest := head(endpoints, maxNamedEndpoints)
	list := strings.Join(namesOf(named, brief), ", ")
	if rest > 0 {
		list += fmt.Sprintf(" and %d more", rest)
	}
	return list
}

func namesOf(endpoints []analyze.Endpoint, clean func(string) string) []string {
	names := make([]string, len(endpoints))
	for i, endpoint := range endpoints {
		names[i] = clean(endpoint.String())
	}
	return names
}

type jsonScenario struct {
	Name      string                 `json:"name"`
	Result    scorecard.Result       `json:"result"`
	Fault     string                 `json:"fault,omitzero"`
	Behaviour string                 `json:"behaviour"`
	Endpoints []string               `json:"endpoints"`
	Findings  jsonArray[jsonFinding] `json:"findings"`
}

func newJSONScenario(s scorecard.Scenario) jsonScenario {
	return jsonScenario{inert(s.Name), s.Result, inert(s.Fault), inert(s.Behaviour), namesOf(s.Endpoints, inert), jsonFindings(findingsIn(s))}
}

type jsonControl struct {
	Result    scorecard.Ending       `json:"result"`
	Behaviour string                 `json:"behaviour"`
	Requests  int                    `json:"requests"`
	Endpoints []string               `json:"endpoints"`
	LeftOut   []string               `json:"left_out"`
	Findings  jsonArray[jsonFinding] `json:"findings"`
}

func (v *view) jsonControl() *jsonControl {
	row, ran := v.control()
	if !ran {
		return nil
	}
	c := &v.Scorecard.Control
	return &jsonControl{c.Ending, inert(c.Behaviour), c.Requests, namesOf(c.Endpoints, inert), namesOf(c.LeftOut, inert), jsonFindings(findingsIn(row))}
}
