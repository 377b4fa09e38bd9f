package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"retrylint/analyze"
	"retrylint/internal/output"
	"retrylint/report"
	"retrylint/rules"
)

// lintFlags are the flags of every command that ends in a report. Call
// register, then load and checkFiles before any work, then newAnalyzer,
// filter and publish.
type lintFlags struct {
	settingsFlags
	baseline           baselineFlags
	format, failOnName string
	outputSpecs        []string
	requireThrottle    bool

	failOn  analyze.Level
	outputs []reportFile
}

var failOnChoices = []string{"error", "warning", "note", "never"}

func (f *lintFlags) register(cmd *cobra.Command) {
	f.settingsFlags.register(cmd)
	f.baseline.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.format, "format", "table", "`FORMAT` of standard output: "+strings.Join(report.Formats(), ", "))
	flags.StringArrayVar(&f.outputSpecs, "output", nil, "also write a report, as `FORMAT=FILE` (repeatable)")
	flags.StringVar(&f.failOnName, "fail-on", "error", "least `LEVEL` that exits 1: "+strings.Join(failOnChoices, ", "))
	flags.BoolVar(&f.requireThrottle, "require-throttle", false, "exit 3 if no throttle was seen")
	completeFrom(cmd, "format", report.Formats()...)
	completeFrom(cmd, "fail-on", failOnChoices...)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", completeOutput))
}

// load checks the flags and reads the files that they name, so that a mistake
// shows before a long run and not after it.
func (f *lintFlags) load() error {
	if err := checkChoice("--format", f.format, report.Formats()); err != nil {
		return err
	}
	if err := checkChoice("--fail-on", f.failOnName, failOnChoices); err != nil {
		return err
	}
	f.failOn, _ = analyze.ParseLevel(f.failOnName) // "never" is no level
	for _, spec := range f.outputSpecs {
		out, err := parseOutput(spec)
		if err != nil {
			return err
		}
		f.outputs = append(f.outputs, out)
	}
	if err := f.baseline.load(); err != nil {
		return err
	}
	return f.settingsFlags.load()
}

// checkFiles makes sure that no file is lost to an output. Its arguments are
// the files that the command reads and writes besides those of these flags.
func (f *lintFlags) checkFiles(reads []string, writes ...string) error {
	for _, out := range f.outputs {
		writes = append(writes, out.path)
	}
	reads = append(slices.Clip(reads), f.config.Path)
	// Only the new baseline may replace the old one.
	if !sameFile(f.baseline.readPath, f.baseline.writePath) {
		reads = append(reads, f.baseline.readPath)
	}
	return checkTargets(slices.DeleteFunc(append(writes, f.baseline.writePath), func(path string) bool { return path == "" }), reads)
}

func checkChoice(flag, value string, choices []string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%s: %q is not one of %s", flag, value, strings.Join(choices, ", "))
}

// filter takes the ignored and accepted findings out of a result, and makes a
// report of the rest. blind says why some traffic went unseen, and failure how
// the command under run failed; either may be "".
func (f *lintFlags) filter(result *analyze.Result, blind, failure string) (*report.Report, error) {
	r := &report.Report{
		Result: result, Rules: rules.All(), Version: currentVersion(), FailOn: f.failOn,
		Unchecked: cmp.Or(blind, result.WhyUnchecked()), Failure: failure, Settings: f.config.Path,
	}
	if f.requireThrottle && result.Summary.Throttled == 0 {
		r.Unchecked = cmp.Or(r.Unchecked, "No throttle was seen, and --require-throttle asks for one.")
	}
	var idleIgnores []string
	if r.Ignored, idleIgnores = f.config.Apply(result); r.Complete() {
		r.Notices = idleIgnores
	}
	if result.Summary.Exchanges == 0 {
		r.Notices = append(r.Notices, f.scopeNotices()...)
	}
	return r, f.baseline.apply(r)
}

// sift returns the findings that the final report keeps.
func (f *lintFlags) sift(findings ...analyze.Finding) []analyze.Finding {
	if f.baseline.writePath != "" {
		return nil
	}
	result := &analyze.Result{Findings: slices.Clone(findings)}
	f.config.Apply(result)
	if f.baseline.known != nil {
		f.baseline.known.Apply(result)
	}
	return result.Findings
}

// announcer returns a function that shows the live findings that the final report
// would keep. Call done before that report.
func (f *lintFlags) announcer(cmd *cobra.Command) (announce func([]analyze.Finding), done func()) {
	live := report.NewLive(cmd.ErrOrStderr(), styleFor(cmd.ErrOrStderr()))
	return func(findings []analyze.Finding) {
		_ = live.Show(f.sift(findings...), time.Now()) // the final report has them too
	}, live.Close
}

// sample keeps a storm's findings out of memory, and spools them if a report is
// to list them all. Call done once the reports are written.
func (f *lintFlags) sample() (done func()) {
	spool := &output.Spool{}
	f.settings.Sampler = f.config.Sampler()
	if f.format == "json" || slices.ContainsFunc(f.outputs, func(out reportFile) bool { return out.format == "json" }) {
		f.settings.Sampler.Spool = spool
	}
	return spool.Close
}

// publish writes the report in every format that was asked for.
func (f *lintFlags) publish(cmd *cobra.Command, r *report.Report) error {
	var failures []error
	annotates := f.format == "github"
	for _, out := range f.outputs {
		annotates = annotates || out.format == "github"
		failures = append(failures, output.WriteFile(out.path, func(w io.Writer) error {
			return report.Write(w, out.format, r, report.Style{})
		}))
	}
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); annotates && path != "" {
		failures = append(failures, appendJobSummary(path, r))
	}
	failures = append(failures, report.Write(cmd.OutOrStdout(), f.format, r, styleFor(cmd.OutOrStdout())))
	return errors.Join(failures...)
}

func appendJobSummary(path string, r *report.Report) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(report.WriteJobSummary(file, r), file.Close())
}

// verdict returns the exit code that a report calls for, or nil if it is clean.
func verdict(r *report.Report) error {
	switch r.Status() {
	case analyze.Failed:
		return exitFindings
	case analyze.Unchecked:
		return exitUnchecked
	case analyze.ProgramFailed:
		return exitProgramFailed
	}
	return nil
}
