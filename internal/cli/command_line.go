package cli

import (
	"os"

	"retrylint/redact"
)

// commandLine is what reports may show of a command.
func commandLine(args []string) string {
	return redact.Command(args, func(name string) bool {
		_, err := os.Lstat(name)
		return err == nil
	})
}
