package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"retrylint/analyze/attempt"
	"retrylint/har"
	"retrylint/internal/listing"
	"retrylint/internal/output"
	"retrylint/probe/trial"
	"retrylint/proxy/devproxy"
	"retrylint/proxy/fault"
	"retrylint/report"
)

// sessionFlags are those of run and proxy, which follow one plan from start to end.
type sessionFlags struct {
	proxyFlags
	scenario, preset, devProxy string
	harPath                    string

	notices []string
}

func (f *sessionFlags) register(cmd *cobra.Command) {
	f.proxyFlags.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.scenario, "scenario", fault.Default, "`NAME` of the faults to inject")
	flags.StringVar(&f.preset, "preset", "", "our equivalent of the Dev Proxy preset `NAME`: "+strings.Join(fault.PresetNames(), ", "))
	flags.StringVar(&f.devProxy, "devproxy", "", "inject the faults of a devproxyrc.json `FILE`")
	flags.Var((*rateValue)(&f.faults.Rate), "rate", "start faults at random, on this `SHARE` of requests: 0.3 or 30%")
	flags.Uint64Var(&f.faults.Seed, "seed", 1, "`NUMBER` that makes random faults repeatable")
	flags.StringVar(&f.harPath, "har", "", "save the traffic, without credentials or bodies, in `FILE`")
	completeFrom(cmd, "scenario", scenarioNames()...)
	completeFrom(cmd, "preset", fault.PresetNames()...)
}

func (f *sessionFlags) load(cmd *cobra.Command) error {
	if err := f.proxyFlags.load(); err != nil {
		return err
	}
	if err := f.checkFiles([]string{f.replay, f.devProxy}, f.harPath, f.record); err != nil {
		return err
	}
	switch {
	case f.preset != "" && f.devProxy != "", cmd.Flags().Changed("scenario") && f.preset+f.devProxy != "":
		return errors.New("give only one of --scenario, --preset and --devproxy")
	case f.preset != "":
		return f.loadPreset()
	case f.devProxy != "":
		return f.loadDevProxy()
	case f.faults.Rate > 0 && (f.scenario == fault.RateLimit || f.scenario == fault.None):
		return fmt.Errorf("--rate does not apply to the scenario %s", f.scenario)
	}
	scenario, err := fault.ScenarioNamed(f.scenario)
	if err != nil {
		return err
	}
	if f.options.Plan = scenario.Plan(f.faults); !cmd.Flags().Changed("scenario") {
		// Otherwise an API that never gives a hint would meet no fault at all.
		unhinted, _ := fault.ScenarioNamed(fault.NoHint)
		f.options.Plan = fault.Or(f.options.Plan, unhinted.Plan(f.faults))
	}
	return nil
}

func (f *sessionFlags) loadPreset() error {
	preset, err := fault.PresetNamed(f.preset)
	if err != nil {
		return err
	}
	f.options.Plan, f.options.Provider = preset.Plan(f.faults), cmp.Or(f.options.Provider, preset.Provider)
	f.defaultScope(preset.Watches)
	return nil
}

func (f *sessionFlags) loadDevProxy() error {
	plan, err := devproxy.Load(f.devProxy, f.faults)
	if err != nil {
		return err
	}
	f.options.Plan = plan
	f.defaultScope(plan.Watches)
	if len(plan.Skipped) > 0 {
		f.notices = append(f.notices, "Skipped the Dev Proxy plugins that retrylint has no equivalent of: "+strings.Join(plan.Skipped, ", ")+".")
	}
	return nil
}

// defaultScope intercepts only a plan's own hosts, unless the user has named any.
func (f *sessionFlags) defaultScope(watches func(host string) bool) {
	if f.options.InScope == nil && f.options.Target == nil {
		f.options.InScope = watches
	}
}

// conduct carries out a session, saves its traffic if asked, and reports on it.
func (f *sessionFlags) conduct(cmd *cobra.Command, session func(trial.Setup) (*trial.Outcome, error)) error {
	defer f.sample()()
	setup := trial.Setup{Proxy: f.options, Analyzer: f.newAnalyzer(), Intercept: f.intercept}
	if f.aim != nil {
		setup.Proxy.Plan = fault.Only(setup.Proxy.Plan, f.aim)
	}
	var outcome *trial.Outcome
	var sessionErr, saveErr error
	if f.harPath == "" {
		outcome, sessionErr = session(setup)
	} else {
		saveErr = output.WriteFile(f.harPath, func(w io.Writer) error {
			saved := &listing.Listing{Writer: har.NewWriter(report.InertJSON(w), currentVersion()), Sanitiser: attempt.NewSanitiser(f.dialects, f.settings.Options), Streams: true}
			setup.Proxy.Sink = saved
			if outcome, sessionErr = session(setup); sessionErr != nil {
				return sessionErr
			}
			return saved.Close(nil)
		})
	}
	if outcome == nil {
		return cmp.Or(sessionErr, saveErr)
	}
	r, err := f.reportOn(outcome)
	if err == nil {
		err = errors.Join(f.saveRecording(r), f.publish(cmd, r))
	}
	if err := errors.Join(saveErr, err); err != nil {
		return err
	}
	return verdict(r)
}

func (f *sessionFlags) reportOn(outcome *trial.Outcome) (*report.Report, error) {
	blind, advice := outcome.Blind()
	held, heldAdvice := trial.ExplainHeld(outcome.Account.Held, false)
	failure, ending := "", outcome.Ending()
	if outcome.Failure != "" || outcome.Stop == trial.TimedOut {
		failure, ending = strings.Join(ending, " "), nil
	}
	r, err := f.filter(outcome.Result, cmp.Or(blind, held), failure)
	if err != nil {
		return nil, err
	}
	r.Notices = slices.Concat(r.Notices, f.notices, outcome.Notices(), ending, advice, heldAdvice)
	r.Command, r.Scenario, r.Interception = commandLine(outcome.Args, ""), f.planName(), &outcome.Interception
	return r, nil
}

// planName says where the faults came from.
func (f *sessionFlags) planName() string {
	switch {
	case f.preset != "":
		return "preset " + f.preset
	case f.devProxy != "":
		return f.devProxy
	}
	return f.scenario
}
