package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"retrylint/internal/config"
	"retrylint/internal/output"
)

func newInitCommand() *cobra.Command {
	const name = config.FileName
	return &cobra.Command{
		Use:   "init",
		Short: "Write a commented " + name + " to start from",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if existing := config.FileIn("."); existing != "" {
				return errors.New(existing + " exists already, and was left as it is")
			}
			err := output.WriteFile(name, func(w io.Writer) error {
				_, err := io.WriteString(w, config.Starter)
				return err
			})
			if err == nil {
				fmt.Fprintln(cmd.ErrOrStderr(), "Wrote", name)
			}
			return err
		},
	}
}
