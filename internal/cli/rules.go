package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"retrylint/internal/config"
	"retrylint/report"
	"retrylint/rules"
)

func newRulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rules",
		Short: "List the rules",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return report.RuleList(cmd.OutOrStdout(), rules.All(), styleFor(cmd.OutOrStdout()))
		},
	}
}

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "explain RULE",
		Short:     "Say what a rule finds, why it matters and how to fix it",
		Example:   "  retrylint explain early-retry",
		Args:      cobra.ExactArgs(1),
		ValidArgs: rules.IDs(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if rule := rules.Find(args[0]); rule != nil {
				return report.Explain(cmd.OutOrStdout(), rule, styleFor(cmd.OutOrStdout()))
			}
			if nearest := config.Suggest(args[0], rules.IDs()); nearest != "" {
				return fmt.Errorf("no rule %q; did you mean %s?", args[0], nearest)
			}
			return fmt.Errorf("no rule %q; retrylint rules lists them", args[0])
		},
	}
}
