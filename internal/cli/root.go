// Package cli is the command line: flags in, packages wired, an exit code out.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"retrylint/report"
)

// An exitCode is an error that has been reported already.
type exitCode int

const (
	exitFindings      exitCode = 1
	exitUnusable      exitCode = 2
	exitUnchecked     exitCode = 3
	exitProgramFailed exitCode = 4
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// Run carries out a command line and returns its exit code.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	paceCollector()
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	refuseUnknownTopics(root)
	cmd, err := root.ExecuteC()
	code, isCode := errors.AsType[exitCode](err)
	if err != nil && !isCode {
		if cmd == root {
			err = explainStrayFile(err, args)
		}
		report.Complain(stderr, err)
		code = exitUnusable
	}
	return int(code)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "retrylint",
		Short: "Lint how programs handle API throttling",
		Long: `retrylint watches what a program sends after an API says "slow down", and
says what is wrong and how to fix it.

Exit codes: 0 clean, 1 findings, 2 wrong usage or unreadable input,
3 the traffic could not be checked in full, 4 the program under "run" failed.`,
		Example: `  retrylint probe --offline -- python app.py
  retrylint analyze capture.har
  tcpdump -B 65536 -U -w - | retrylint analyze -`,
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("retrylint {{.Version}}\n")
	showSwitchesBare(root)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		newProbeCommand(),
		newRunCommand(),
		newProxyCommand(),
		newAnalyzeCommand(),
		newTimelineCommand(),
		newRulesCommand(),
		newExplainCommand(),
		newInitCommand(),
		newVersionCommand(),
	)
	return root
}

// refuseUnknownTopics makes wrong usage of cobra's own commands exit 2.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			// Cobra checks the arguments only of a command that can run.
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}

// explainStrayFile helps whoever gave a capture in place of a command.
func explainStrayFile(err error, args []string) error {
	if len(args) > 0 {
		if _, missing := os.Stat(args[0]); missing == nil {
			return fmt.Errorf("%w\nto lint a capture, run: retrylint analyze %s", err, args[0])
		}
	}
	return err
}

// terminalWidth returns the columns of the terminal behind a stream, or 0.
func terminalWidth(stream any) int {
	if wrapped, isWrapped := stream.(*stallableWriter); isWrapped {
		stream = wrapped.Writer
	}
	file, isFile := stream.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// styleFor uses colour on a terminal only.
func styleFor(w io.Writer) report.Style {
	width := terminalWidth(w)
	return report.Style{Width: width, Color: width > 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// completeFrom makes the shell offer fixed values for a flag. In a list, it
// offers the values that could follow the last comma.
func completeFrom(cmd *cobra.Command, flag string, values ...string) {
	complete := func(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		listed := typed[:strings.LastIndexByte(typed, ',')+1]
		for _, value := range values {
			offers = append(offers, listed+value)
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
}
