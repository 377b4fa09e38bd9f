package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"retrylint/internal/config"
	"retrylint/probe"
	"retrylint/probe/trial"
	"retrylint/proxy"
	"retrylint/proxy/fault"
	"retrylint/redact"
	"retrylint/report"
	"retrylint/rules"
)

type probeFlags struct {
	proxyFlags
	probe         probe.Probe
	scenarios     []string
	forwardWrites bool
}

func newProbeCommand() *cobra.Command {
	var flags probeFlags
	cmd := &cobra.Command{
		Use:   "probe [flags] [-- COMMAND...]",
		Short: "Run a program under each scenario, and print a scorecard",
		Long: `Run a program once without faults, then under each way in which an API can say
"slow down", and compare. The first run's reads go to the real API, unless you
add --offline, and its answers serve the other runs. The program is stopped at
its first write, unless you add --fake-writes, --forward-writes or --offline.
Without a command, the one under "probe:" in the settings is run.` + scenarioHelp(),
		Example: `  retrylint probe --offline -- python app.py
  retrylint probe --before 'rm -rf out' --scenario retry-after,outage -- node sync.js
  retrylint probe --drive 'curl -f localhost:8080/report' -- ./server`,
		RunE: flags.run,
	}
	flags.register(cmd)
	flags.registerIntercept(cmd)
	own := cmd.Flags()
	own.StringSliceVar(&flags.scenarios, "scenario", nil, "`NAMES` of the scenarios, separated by commas (default: all that apply)")
	own.BoolVar(&flags.forwardWrites, "forward-writes", false, "send the first run's writes to the real API")
	own.BoolVar(&flags.probe.FakeWrites, "fake-writes", false, "tell the program that a write succeeded, though it was not sent")
	own.StringVar(&flags.probe.Before, "before", "", "shell `COMMAND` to run before each run, outside the proxy")
	own.StringVar(&flags.probe.Drive, "drive", "", "shell `COMMAND` to run once the program listens; its exit status is the outcome")
	own.IntVar(&flags.probe.Jobs, "jobs", 1, "run `N` scenarios side by side")
	own.BoolVar(&flags.probe.Thorough, "thorough", false, "sit out every wait, until the run ends or times out")
	own.Var((*secondsValue)(&flags.probe.Timeout), "timeout", "stop each run after so many `SECONDS` (default 60, and 600 with --thorough)")
	own.BoolVar(&flags.probe.Verbose, "verbose", false, "show the command's output, on standard error")
	completeFrom(cmd, "scenario", scenarioNames()...)
	return cmd
}

func (f *probeFlags) run(cmd *cobra.Command, args []string) error {
	f.probe.Args = args
	if err := f.load(cmd); err != nil {
		return err
	}
	signals, release := catchSignals()
	defer release()
	f.probe.Signals, f.probe.Progress = signals, cmd.ErrOrStderr()
	result, err := f.probe.Run()
	if before, failed := errors.AsType[*probe.BeforeError](err); failed {
		f.showOutput(before.Output)
	}
	if err != nil {
		return err
	}
	f.showOutput(result.Output)
	r, err := f.filter(result.Total, result.Unchecked, "")
	if err != nil {
		return err
	}
	result.Scorecard.Command = commandLine(f.probe.Args, f.probe.Dir)
	r.Scorecard, r.Interception = &result.Scorecard, &result.Interception
	if err := errors.Join(f.saveRecording(r), f.publish(cmd, r)); err != nil {
		return err
	}
	return verdict(r)
}

func (f *probeFlags) showOutput(text string) {
	given := append(slices.Clone(f.probe.Args), f.probe.Before, f.probe.Drive)
	report.Excerpt(f.probe.Progress, "The command's last output:", redact.Output(text, given, os.Environ()))
}

func (f *probeFlags) load(cmd *cobra.Command) error {
	if err := f.adoptSettings(cmd); err != nil {
		return err
	}
	if err := needCommand(cmd, f.probe.Args); err != nil {
		return fmt.Errorf(`%w, or under "probe:" in the settings`, err)
	}
	if err := f.proxyFlags.load(); err != nil {
		return err
	}
	if err := f.checkFiles([]string{f.replay}, f.record); err != nil {
		return err
	}
	if f.probe.Jobs < 1 {
		return errors.New("--jobs must be at least 1")
	}
	for _, name := range f.scenarios {
		scenario, err := fault.ScenarioNamed(strings.TrimSpace(name))
		if err != nil {
			return err
		}
		f.probe.Scenarios = append(f.probe.Scenarios, scenario)
	}
	switch {
	case f.forwardWrites:
	case f.probe.FakeWrites:
		f.options.Writes = proxy.FakeWrites
	default:
		f.options.Writes = proxy.HoldWrites
	}
	p := &f.probe
	p.Setup, p.Faults, p.Aim = trial.Setup{Proxy: f.options, Intercept: f.intercept}, f.faults, f.aim
	p.Rules, p.Settings, p.Sift, p.FailOn = rules.All(), f.settings, f.sift, f.failOn
	return nil
}

// adoptSettings fills in what the command line leaves open. The settings' own
// command runs in their folder, wherever retrylint was started.
func (f *probeFlags) adoptSettings(cmd *cobra.Command) error {
	settings, err := config.Load(f.configPath, rules.IDs())
	if err != nil {
		return err
	}
	own, folder := settings.Probe, filepath.Dir(settings.Path)
	if len(f.probe.Args) == 0 {
		if f.probe.Args, f.probe.Dir = own.Args, folder; own.Line != "" {
			f.probe.Args = trial.Shell(own.Line)
		}
	}
	for name, values := range own.Flags {
		if cmd.Flags().Changed(name) {
			continue
		}
		for _, value := range values {
			if name == "replay" && !filepath.IsAbs(value) {
				value = filepath.Join(folder, value)
			}
			if err := cmd.Flags().Lookup(name).Value.Set(value); err != nil {
				return fmt.Errorf("%s: probe: %s: %w", settings.Path, name, err)
			}
		}
	}
	return nil
}
