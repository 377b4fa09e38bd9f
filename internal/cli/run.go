package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"retrylint/launch"
	"retrylint/probe/trial"
	"retrylint/proxy/fault"
)

type runFlags struct {
	sessionFlags
	thorough bool
	timeout  time.Duration
}

func newRunCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND...",
		Short: "Run a program behind a throttling proxy, and lint what it did",
		Long: `Run a program, unchanged, behind a proxy that injects throttles, and lint what
it did about them. Requests that are not refused go to the real API, unless you
add --offline.` + scenarioHelp(),
		Example: `  retrylint run --offline -- python app.py
  retrylint run --scenario outage --host api.github.com -- npm test
  retrylint run --target https://api.example.com -- sh -c 'API_URL=$RETRYLINT_URL ./app'`,
		Args: needCommand,
		RunE: flags.run,
	}
	flags.register(cmd)
	flags.registerIntercept(cmd)
	cmd.Flags().BoolVar(&flags.thorough, "thorough", false, "under long-wait, sit out the whole wait")
	cmd.Flags().Var((*secondsValue)(&flags.timeout), "timeout", "stop the command after so many `SECONDS`")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.load(cmd); err != nil {
		return err
	}
	command := launch.Command{Args: args, Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr()}
	if f.format != "table" {
		command.Stdout = command.Stderr
	}
	signals, release := catchSignals()
	defer release()
	supervision := trial.Supervision{Timeout: f.timeout, Signals: signals, StopPolicy: trial.WhenHeld}
	if f.scenario == fault.LongWait && !f.thorough {
		supervision.StopPolicy = trial.WhenQuiet
	}
	return f.conduct(cmd, func(setup trial.Setup) (*trial.Outcome, error) {
		setup.Proxy.TokenLife = f.timeout
		outcome, err := trial.Run(setup, command, supervision)
		if err == nil {
			fmt.Fprintln(command.Stdout) // Its last line may be unfinished.
		}
		return outcome, err
	})
}
