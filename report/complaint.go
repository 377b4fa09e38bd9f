package report

import (
	"fmt"
	"io"
	"strings"
)

// Complain writes an error, which may quote a file's name or content, as inert
// lines that each begin with the program's name.
func Complain(w io.Writer, err error) {
	for line := range strings.Lines(err.Error()) {
		if line = strings.TrimSpace(line); line != "" {
			_, _ = fmt.Fprintln(w, "retrylint:", inert(line))
		}
	}
}
