// Package scorecard is what a probe found, as plain data for the reports.
package scorecard

import "retrylint/analyze"

// A Scorecard is how one command fared in each scenario of a probe.
type Scorecard struct {
	Command   string
	Notes     []string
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

// A Scenario is one run of a probed command.
type Scenario struct {
	Name   string
	Result Result
	// Behaviour is what the client did, such as "gave up at once".
	Behaviour string
	Findings  []analyze.Finding
}

// A Result is the verdict on a scenario. Its value appears in reports.
type Result string

// The results of a scenario.
const (
	Pass     Result = "pass"
	Fail     Result = "fail"
	Untested Result = "untested"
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
