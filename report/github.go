package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"retrylint/analyze"
)

// annotationsPerLevel is how many GitHub keeps of one step. It drops the rest in silence.
const annotationsPerLevel = 10

var (
	annotationCommands = [...]string{analyze.Note: "notice", analyze.Warning: "warning", analyze.Error: "error"}
	dataEscaper        = strings.NewReplacer("%", "%25", "\n", "%0A")
	propertyEscaper    = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// writeAnnotations writes the workflow commands of GitHub Actions.
func writeAnnotations(out *bufio.Writer, v *view, _ Style) error {
	all, remarks := v.groups(), joinRemarks(v.remarks(0))
	groups := fitting(all, remarks)
	if len(groups) < len(all) {
		remarks = slices.Insert(remarks, len(remarks)-1, remark{level: analyze.Warning, title: "left out"})
		groups = fitting(all, remarks)
		remarks[len(remarks)-2].text = fmt.Sprintf("Left out: %s, since a step keeps %d annotations of a level. See the job summary.",
			counted(len(all)-len(groups), "more fault"), annotationsPerLevel)
	}
	for _, g := range groups {
		place := ""
		if g.Code != nil || g.Origin.File != "" {
			at := positionOf(g.Finding)
			place = fmt.Sprintf("file=%s,line=%d,col=%d,", propertyEscaper.Replace(inert(at.path)), at.line, at.column)
		}
		annotate(out, g.Level, place, g.Rule, g.endpoint()+": "+g.details())
	}
	for _, r := range remarks {
		annotate(out, r.level, "", r.title, r.text)
	}
	return nil
}

// joinRemarks makes one annotation of the remarks that share a level and a title.
func joinRemarks(remarks []remark) (joined []remark) {
	for _, r := range remarks {
		if i := slices.IndexFunc(joined, func(j remark) bool { return j.level == r.level && j.title == r.title }); i >= 0 {
			joined[i].text += "\n" + r.text
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// fitting returns the groups for which the remarks leave room.
func fitting(all []*group, remarks []remark) (groups []*group) {
	var used [analyze.Error + 1]int
	for _, r := range remarks {
		used[r.level]++
	}
	for _, g := range all {
		if used[g.Level]++; used[g.Level] <= annotationsPerLevel {
			groups = append(groups, g)
		}
	}
	return groups
}

func annotate(out *bufio.Writer, level analyze.Level, place, title, text string) {
	_, _ = fmt.Fprintf(out, "::%s %stitle=%s::%s\n",
		annotationCommands[level], place, propertyEscaper.Replace("retrylint "+title), dataEscaper.Replace(text))
}
