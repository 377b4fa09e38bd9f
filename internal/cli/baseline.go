package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"retrylint/internal/baseline"
	"retrylint/internal/input"
	"retrylint/internal/output"
	"retrylint/report"
)

// baselineFlags read and write the faults that a team has accepted.
type baselineFlags struct {
	readPath, writePath string
	known               *baseline.Baseline
}

func (f *baselineFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.readPath, "baseline", "", "leave out the faults listed in `FILE`")
	cmd.Flags().StringVar(&f.writePath, "write-baseline", "", "accept this run's faults, and list them in `FILE`")
}

func (f *baselineFlags) load() (err error) {
	switch {
	case f.writePath == "-":
		return errors.New("--write-baseline needs a file; for standard output, name /dev/stdout")
	case input.IsCaptureName(f.writePath):
		return fmt.Errorf("--write-baseline %s: that names a capture; put a file such as retrylint-baseline.json first", f.writePath)
	case f.readPath != "":
		f.known, err = baseline.Load(f.readPath)
	}
	return err
}

// apply takes the known faults out of a report, after recording them if asked.
func (f *baselineFlags) apply(r *report.Report) error {
	findings := r.Result.Findings
	tested := r.SawTrouble()
	known := f.known
	switch {
	case f.writePath == "":
		if known != nil && tested && r.Unchecked == "" {
			noteUnmatched(r, known.Unmatched(findings))
		}
	case r.Unchecked != "", !tested && exists(f.writePath):
		r.Notices = append(r.Notices, "The baseline was not written, since it would lack the faults that went unseen.")
	default:
		known = baseline.Of(findings)
		if err := output.WriteFile(f.writePath, known.Write); err != nil {
			return err
		}
		r.Notices = append(r.Notices, "Wrote the baseline "+f.writePath+".")
	}
	if known != nil {
		r.Baselined = known.Apply(r.Result)
	}
	return nil
}

func noteUnmatched(r *report.Report, count int) {
	if count > 0 {
		r.Notices = append(r.Notices, fmt.Sprintf("This run did not show %d of the baseline's faults. Delete those that are fixed.", count))
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
