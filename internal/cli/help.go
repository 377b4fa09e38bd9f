package cli

import (
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Cobra's template functions are global, and command lines may run side by side.
func init() { cobra.AddTemplateFunc("bareUsages", bareUsages) }

// showSwitchesBare keeps pflag's "[=true|false]" out of the help, where it would
// push every description to the right.
func showSwitchesBare(root *cobra.Command) {
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", " | bareUsages"))
}

func bareUsages(flags *pflag.FlagSet) string {
	gap := regexp.MustCompile(`(?m)^( +-.*?)(\[=true\|false\])?   +`)
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	_, _ = columns.Write([]byte(gap.ReplaceAllString(flags.FlagUsages(), "$1\t")))
	_ = columns.Flush()
	return aligned.String()
}
