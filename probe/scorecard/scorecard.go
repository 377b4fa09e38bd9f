// Package scorecard is what a probe found, as plain data for the reports.
package scorecard

import (
	"slices"

	"retrylint/analyze"
)

// A Scorecard is how one command fared in each scenario of a probe.
type Scorecard struct {
	Command   string
	Notes     []string
	Control   Control
	Scenarios []Scenario
}

// Count returns how many scenarios had this result.
func (c *Scorecard) Count(result Result) (n int) {
	for _, scenario := range c.Scenarios {
		if scenario.Result == result {
			n++
		}
	}
	return n
}

// Findings returns those of the control and of every scenario.
func (c *Scorecard) Findings() []analyze.Finding {
	findings := slices.Clone(c.Control.Findings)
	for _, scenario := range c.Scenarios {
		findings = append(findings, scenario.Findings...)
	}
	return findings
}

// A Control is the run without faults, to which the others are compared.
type Control struct {
	Ending Ending
	// Behaviour is what the command did, such as "made 5 requests, and exited 0".
	Behaviour string
	Requests  int
	// Endpoints are those that the scenarios were aimed at, and LeftOut the rest.
	Endpoints, LeftOut []analyze.Endpoint
	Findings           []analyze.Finding
}

// An Ending is how the control ended. Its value appears in reports.
type Ending string

// The endings of a control.
const (
	Succeeded Ending = "succeeded"
	Failed    Ending = "failed"
	// Held is a command that was stopped at a request which got no answer.
	Held Ending = "held"
	// Stopped is a command that was still running when its time was up.
	Stopped Ending = "stopped"
)

// A Scenario is what came of one kind of fault, in all the runs that it took.
type Scenario struct {
	Name   string
	Result Result
	// Fault is a sentence on what the scenario did to the program.
	Fault string
	// Behaviour is what the client did, such as "gave up at once".
	Behaviour string
	// Endpoints are where it failed, or where it went untested. After a pass
	// they are all that met the fault.
	Endpoints []analyze.Endpoint
	Findings  []analyze.Finding
}

// A Result is the verdict on a scenario. Its value appears in reports.
type Result string

// The results of a scenario.
const (
	Pass     Result = "pass"
	Fail     Result = "fail"
	Untested Result = "untested"
	// Skipped is a fault that the command's APIs do not have.
	Skipped Result = "skipped"
)

// ResultOf words the status of one run as a scorecard does.
func ResultOf(status analyze.Status) Result {
	switch status {
	case analyze.Passed:
		return Pass
	case analyze.Failed:
		return Fail
	}
	return Untested
}
