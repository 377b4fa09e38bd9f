package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"retrylint/probe/trial"
	"retrylint/timeline"
)

func newProxyCommand() *cobra.Command {
	var flags sessionFlags
	cmd := &cobra.Command{
		Use:   "proxy",
		Short: "Run the throttling proxy alone, until interrupted",
		Long: `Run the proxy of "retrylint run" alone, for browsers, containers and services.
It prints the variables to set, shows findings as they happen, and reports on
Ctrl-C.` + scenarioHelp(),
		Example: `  retrylint proxy --listen 8000 --host api.openai.com
  retrylint proxy --preset github-rate-limiting --har traffic.har`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return serveProxy(cmd, &flags) },
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&flags.options.Address, "listen", "", "`[ADDRESS:]PORT` to listen on (default: a free port on 127.0.0.1)")
	return cmd
}

func serveProxy(cmd *cobra.Command, flags *sessionFlags) error {
	if err := flags.load(cmd); err != nil {
		return err
	}
	flags.intercept = timeline.Variables
	signals, release := catchSignals()
	defer release()
	defer outlastStalls(cmd)()
	return flags.conduct(cmd, func(setup trial.Setup) (*trial.Outcome, error) {
		session, err := trial.Open(setup)
		if err != nil {
			return nil, err
		}
		introduce(cmd.ErrOrStderr(), session)
		announce, announced := flags.announcer(cmd)
		defer announced()
		session.Watch(signals, announce, func() {
			fmt.Fprintln(cmd.ErrOrStderr(), "A request for a file or a page gets no answer, since none can be made up. --replay FILE gives real ones.")
		})
		return session.Close(), nil
	})
}

// introduce writes in one piece, since scripts wait for it, and as shell text.
func introduce(stderr io.Writer, session *trial.Session) {
	var text strings.Builder
	fmt.Fprintf(&text, "# Listening on http://%s. Ctrl-C ends with the report.\n", session.Address())
	if session.Exposed() {
		text.WriteString("# Warning: anyone who can reach this port can send requests through it.\n")
	}
	fmt.Fprintf(&text, "# Clients must trust %s\n", session.Certificate())
	fmt.Fprintf(&text, "# For Chrome, Edge or Chromium: --user-data-dir=\"$(mktemp -d)\" %s\n", session.ChromiumFlags())
	text.WriteString("# For a program, set these where it runs:\n")
	for _, variable := range session.Environment() {
		fmt.Fprintln(&text, variable.Export())
	}
	fmt.Fprintln(stderr, text.String())
}
