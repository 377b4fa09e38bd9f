package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"retrylint/internal/output"
	"retrylint/report"
)

// A reportFile is a report to write to a file.
type reportFile struct{ format, path string }

func parseOutput(spec string) (reportFile, error) {
	format, path, _ := strings.Cut(spec, "=")
	switch path {
	case "":
		return reportFile{}, fmt.Errorf("--output %s: write FORMAT=FILE, such as sarif=retrylint.sarif", spec)
	case "-":
		return reportFile{}, fmt.Errorf("--output %s: for standard output, use --format %s", spec, format)
	}
	return reportFile{format, path}, checkChoice("--output", format, report.Formats())
}

// completeOutput offers each format with its "=", and after that, files.
func completeOutput(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
	if strings.Contains(typed, "=") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	for _, format := range report.Formats() {
		offers = append(offers, format+"=")
	}
	return offers, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}

// checkTargets refuses files that cannot be written, or would replace
// one another or a file that is read.
func checkTargets(targets, inputs []string) error {
	for i, target := range targets {
		if err := output.CheckWritable(target); err != nil {
			return err
		}
		for _, earlier := range targets[:i] {
			if sameFile(target, earlier) {
				return fmt.Errorf("cannot write %s twice: give each output a file of its own", target)
			}
		}
		for _, input := range inputs {
			if sameFile(target, input) {
				return fmt.Errorf("cannot write %s: it is an input of this run", target)
			}
		}
	}
	return nil
}

// sameFile is false for devices and pipes, which lose nothing by being shared.
func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		a, _ = filepath.Abs(a)
		b, _ = filepath.Abs(b)
		return a == b
	}
	second, err := os.Stat(b)
	return err == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}
