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
func (f *baselineFlags) apply(r *report.Report) (err error) {
	known := f.known
	if f.writePath != "" {
		if known, err = f.write(r); err != nil {
			return err
		}
	} else if known != nil && r.SawTrouble() && r.Complete() {
		noteUnmatched(r, known.Unmatched(r.Result.Findings))
	}
	if known != nil {
		r.Baselined = known.Apply(r.Result)
	}
	return nil
}

// write returns the faults that are accepted from now on. Only a complete run
// removes any. One whose command failed adds its own, which may be the cause.
func (f *baselineFlags) write(r *report.Report) (*baseline.Baseline, error) {
	seen, notice := baseline.Of(r.Result.Findings), "Wrote the baseline "+f.writePath+"."
	replaces := isFile(f.writePath)
	switch {
	case r.Unchecked != "", replaces && !r.SawTrouble(), !r.Complete() && seen.Empty():
		r.Notices = append(r.Notices, "The baseline was not written, since it would lack the faults that went unseen.")
		return f.known, nil
	case !r.Complete() && replaces:
		earlier, err := baseline.Load(f.writePath)
		if err != nil {
			return nil, err
		}
		seen.Add(earlier)
		notice = "Added to the baseline " + f.writePath + ", and removed nothing, since the command did not get through its work."
	}
	if !r.Complete() && f.known != nil {
		seen.Add(f.known)
	}
	r.Notices = append(r.Notices, notice)
	return seen, output.WriteFile(f.writePath, seen.Write)
}

func noteUnmatched(r *report.Report, count int) {
	if count > 0 {
		r.Notices = append(r.Notices, fmt.Sprintf("This run did not show %d of the baseline's faults. Delete those that are fixed.", count))
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
