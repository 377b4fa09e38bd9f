// Package report writes a result for people and for machines, one file to a
// format. It judges nothing, and the same report always gives the same bytes.
package report

import (
	"retrylint/analyze"
	"retrylint/probe/scorecard"
	"retrylint/timeline"
)

// A Report is everything that one command has to say.
type Report struct {
	// Result is the total of all scenarios when there is a Scorecard.
	Result *analyze.Result
	// Rules are the rules that findings may name.
	Rules   []*analyze.Rule
	Version string
	// Inputs are the captures, as the user named them.
	Inputs []string
	// Command is what was run, without its secrets, and Scenario the faults that
	// it met. A probe has them in its Scorecard.
	Command, Scenario string
	// Settings is the path of the settings file in force, or "".
	Settings string
	// FailOn is the least level that fails the run. Off is never.
	FailOn analyze.Level
	// Unchecked says why nothing could be checked, or that an input was
	// damaged. While it is set, no format looks clean.
	Unchecked string
	// Failure says how Command failed or why it was cut short, or is "".
	Failure string
	// Ignored and Baselined count the findings that were taken out of Result.
	Ignored, Baselined int
	// Notices are sentences about the run that are not findings.
	Notices []string
	// Interception is nil unless a proxy saw the traffic.
	Interception *timeline.Interception
	Scorecard    *scorecard.Scorecard
}

// SawTrouble reports whether the traffic put the client to the test: it shows
// what came after a throttle, or a fault under one of the rules that need none.
func (r *Report) SawTrouble() bool {
	return r.Result.Summary.Tested || len(r.Result.Findings)+r.Baselined+r.Ignored > 0
}

// Complete reports whether the run saw all that the program had to send, so
// that a fault which it does not show can be taken for gone.
func (r *Report) Complete() bool { return r.Unchecked == "" && r.Failure == "" }

// Status asks for the verdict. A probe stands on its control and scenarios.
func (r *Report) Status() analyze.Status {
	grounds := analyze.Grounds{Findings: r.Result.Findings, FailOn: r.FailOn, Unchecked: r.Unchecked != "", Tested: r.SawTrouble()}
	grounds.ProgramFailed = r.Failure != ""
	if card := r.Scorecard; card != nil {
		grounds.Findings, grounds.Tested = card.Findings(), card.Count(scorecard.Pass) > 0
	}
	return grounds.Status()
}

// A Style says how text for a terminal may look.
type Style struct {
	Color bool
	// Width is the number of columns; 0 means that this is no terminal, and gives 80.
	Width int
}
