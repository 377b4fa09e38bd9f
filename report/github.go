package report

import (
	"bufio"
	"fmt"
	"strings"

	"retrylint/analyze"
)

// maxGitHubGroups is how many annotations GitHub keeps for one job.
const maxGitHubGroups = 50

var (
	annotationCommands = [...]string{analyze.Note: "notice", analyze.Warning: "warning", analyze.Error: "error"}
	dataEscaper        = strings.NewReplacer("%", "%25", "\n", "%0A")
	propertyEscaper    = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// writeAnnotations writes the workflow commands of GitHub Actions.
func writeAnnotations(out *bufio.Writer, v *view, _ Style) error {
	groups, rest := head(v.groups(), maxGitHubGroups)
	for _, g := range groups {
		place := ""
		if g.Code != nil || g.Origin.File != "" {
			at := positionOf(g.Finding)
			place = fmt.Sprintf("file=%s,line=%d,col=%d,", propertyEscaper.Replace(inert(at.path)), at.line, at.column)
		}
		annotate(out, g.Level, place, g.Rule, g.endpoint()+": "+g.details())
	}
	for _, r := range v.remarks(rest) {
		annotate(out, r.level, "", r.title, r.text)
	}
	return nil
}

func annotate(out *bufio.Writer, level analyze.Level, place, title, text string) {
	_, _ = fmt.Fprintf(out, "::%s %stitle=%s::%s\n",
		annotationCommands[level], place, propertyEscaper.Replace("retrylint "+title), dataEscaper.Replace(text))
}
