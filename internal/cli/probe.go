package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"retrylint/probe"
	"retrylint/proxy/fault"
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
		Use:   "probe [flags] -- COMMAND...",
		Short: "Run a program once per scenario, and print a scorecard",
		Long: `Run a program once for each way in which an API can say "slow down", and score
what it did. Reads go to the real API, unless you add --offline. Writes get a
made-up success, unless you add --forward-writes.` + scenarioHelp(),
		Example: `  retrylint probe --offline -- python app.py
  retrylint probe --scenario retry-after,outage -- node sync.js`,
		Args: needCommand,
		RunE: flags.run,
	}
	flags.register(cmd)
	flags.registerIntercept(cmd)
	own := cmd.Flags()
	own.StringSliceVar(&flags.scenarios, "scenario", nil, "`NAMES` of the scenarios, separated by commas (default: all that apply)")
	own.BoolVar(&flags.forwardWrites, "forward-writes", false, "send writes to the real API, in every scenario")
	own.BoolVar(&flags.probe.Thorough, "thorough", false, "let each run go on until it ends or times out")
	own.Var((*secondsValue)(&flags.probe.Timeout), "timeout", "stop each run after so many `SECONDS` (default 60, and 600 with --thorough)")
	own.BoolVar(&flags.probe.Verbose, "verbose", false, "show the command's output, on standard error")
	completeFrom(cmd, "scenario", scenarioNames()...)
	return cmd
}

func (f *probeFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.load(); err != nil {
		return err
	}
	signals, release := catchSignals()
	defer release()
	f.probe.Args, f.probe.Signals, f.probe.Progress = args, signals, cmd.ErrOrStderr()
	result, err := f.probe.Run()
	if err != nil {
		return err
	}
	r, err := f.filter(&result.Total, result.Unchecked, "")
	if err != nil {
		return err
	}
	result.Scorecard.Command = commandLine(args)
	r.Scorecard, r.Interception = &result.Scorecard, &result.Interception
	if err := f.publish(cmd, r); err != nil {
		return err
	}
	return verdict(r)
}

func (f *probeFlags) load() error {
	if err := f.proxyFlags.load(); err != nil {
		return err
	}
	if err := f.checkFiles([]string{f.replay}); err != nil {
		return err
	}
	for _, name := range f.scenarios {
		scenario, err := fault.ScenarioNamed(strings.TrimSpace(name))
		if err != nil {
			return err
		}
		f.probe.Scenarios = append(f.probe.Scenarios, scenario)
	}
	f.options.HoldWrites = !f.forwardWrites
	f.probe.Proxy, f.probe.Faults, f.probe.FailOn = f.options, f.faults, f.failOn
	f.probe.NewAnalyzer, f.probe.Sift, f.probe.Intercept = f.newAnalyzer, f.sift, f.intercept
	return nil
}
