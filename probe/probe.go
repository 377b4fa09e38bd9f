// Package probe runs a command once for each scenario and scores what it did.
package probe

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"time"

	"retrylint/analyze"
	"retrylint/launch"
	"retrylint/probe/scorecard"
	"retrylint/probe/trial"
	"retrylint/proxy"
	"retrylint/proxy/fault"
	"retrylint/timeline"
)

const defaultTimeout, thoroughTimeout = time.Minute, 10 * time.Minute

// A Probe is a command and how to try it.
type Probe struct {
	Args []string
	// Scenarios are those to run. None means all that apply to the command.
	Scenarios []fault.Scenario
	Faults    fault.Options
	// Proxy lacks its Plan, which each scenario sets.
	Proxy     proxy.Options
	Intercept timeline.InterceptMethod

	NewAnalyzer func() *analyze.Analyzer
	// Sift returns the findings that count, given ignores and the baseline.
	Sift func(...analyze.Finding) []analyze.Finding
	// FailOn is the least level that fails a scenario. Its zero value is never.
	FailOn analyze.Level

	// Thorough lets each run go on until it ends or times out.
	Thorough bool
	// Timeout limits each run; 0 is the default.
	Timeout time.Duration
	Signals <-chan os.Signal

	// Progress gets a line for each scenario, and with Verbose the command's output.
	Progress io.Writer
	Verbose  bool
}

// Run tries the scenarios in turn.
func (p *Probe) Run() (*Result, error) {
	result := &Result{}
	var seen observations
	for _, scenario := range p.scenarios() {
		switch {
		case len(p.Scenarios) == 0 && !seen.suit(scenario):
			continue
		case result.Unchecked != "":
			result.add(scorecard.Scenario{Name: scenario.Name, Result: scorecard.Untested, Behaviour: "not run"})
			continue
		}
		fmt.Fprintf(p.Progress, "%-17s ", scenario.Name)
		outcome, output, err := p.try(scenario)
		if err != nil {
			fmt.Fprintln(p.Progress)
			return nil, err
		}
		row := p.score(scenario, outcome)
		fmt.Fprintf(p.Progress, "%-9s %s\n", row.Result, row.Behaviour)
		result.add(row)
		result.tally(outcome.Result)
		result.Interception.Merge(outcome.Interception)
		seen.add(outcome)
		result.note(outcome.Notices()...)
		if gaveUp(scenario, outcome) {
			result.note("The command failed on a passing fault without a retry. Make it wait and try again, " +
				"or leave such scenarios out with --scenario.")
		}

		// A client that escapes the proxy reaches its real API, so it is not run again.
		if reason, advice := outcome.Blind(); outcome.Stop == trial.Interrupted {
			result.Unchecked = "The probe was interrupted."
		} else if reason != "" {
			result.Unchecked = reason
			result.note(advice...)
			output.show(p.Progress)
		}
	}
	fmt.Fprintln(p.Progress)
	result.compareHintForms()
	result.note(seen.notes(p.Proxy)...)
	if result.Unchecked == "" && result.Scorecard.Count(scorecard.Untested) == len(result.Scorecard.Scenarios) {
		result.Unchecked = "No scenario put the command to the test."
	}
	return result, nil
}

func (p *Probe) scenarios() []fault.Scenario {
	if len(p.Scenarios) > 0 {
		return p.Scenarios
	}
	return fault.Scenarios()
}

func (p *Probe) try(scenario fault.Scenario) (*trial.Outcome, *lastOutput, error) {
	faults := p.Faults
	// With a window of one, any command that makes two requests is tested.
	faults.Limit = cmp.Or(faults.Limit, 1)
	setup := trial.Setup{Proxy: p.Proxy, Analyzer: p.NewAnalyzer(), Intercept: p.Intercept}
	setup.Proxy.Plan = scenario.Plan(faults)
	if p.Proxy.Replay != nil {
		p.Proxy.Replay.Rewind()
	}

	output := &lastOutput{}
	command := launch.Command{Args: p.Args, Stdout: output, Stderr: output}
	if p.Verbose {
		fmt.Fprintln(p.Progress)
		command.Stdout, command.Stderr = p.Progress, p.Progress
	}
	supervision := trial.Supervision{Timeout: cmp.Or(p.Timeout, thoroughTimeout), Signals: p.Signals}
	if !p.Thorough {
		supervision.Timeout = cmp.Or(p.Timeout, defaultTimeout)
		supervision.StopPolicy = (&stopPolicy{probe: p}).call
	}
	outcome, err := trial.Run(setup, command, supervision)
	return outcome, output, err
}
