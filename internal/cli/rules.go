package cli

import (
	"errors"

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
		ValidArgs: rules.IDs(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one rule; retrylint rules lists them")
			}
			rule := rules.Find(args[0])
			if rule == nil {
				return config.UnknownRule(args[0], rules.IDs())
			}
			return report.Explain(cmd.OutOrStdout(), rule, styleFor(cmd.OutOrStdout()))
		},
	}
}
