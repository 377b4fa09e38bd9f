package cli

import (
	"os"
	"path/filepath"

	"retrylint/redact"
)

// commandLine is what reports may show of a command that runs in a folder.
func commandLine(args []string, dir string) string {
	return redact.Command(args, func(name string) bool {
		if !filepath.IsAbs(name) && name != "" {
			name = filepath.Join(dir, name)
		}
		_, err := os.Lstat(name)
		return err == nil
	})
}
