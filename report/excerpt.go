package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

// workflowCommand is how a line addresses GitHub's runner: ::error::, ::add-mask::.
var workflowCommand = regexp.MustCompile(`(^|\W)::([a-z-]+)`)

// Excerpt shows what a command printed, as text that cannot act on a terminal or
// a CI log. Removing secrets is the caller's job.
func Excerpt(w io.Writer, title, text string) {
	var out strings.Builder
	for line := range strings.Lines(text) {
		line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")
		fmt.Fprintln(&out, strings.TrimRight("  | "+workflowCommand.ReplaceAllString(inert(line), `$1\x3a:$2`), " "))
	}
	if out.Len() > 0 {
		fmt.Fprintf(w, "%s\n%s\n", title, &out)
	}
}
