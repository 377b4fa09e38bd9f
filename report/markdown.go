package report

import (
	"bufio"
	"cmp"
	"io"
	"strings"
)

const (
	// maxSummaryGroups are shown with their evidence, and the rest in a line each.
	maxSummaryGroups = 50
	// maxSummaryFaultBytes leaves room for the rest, in the 1 MiB that GitHub takes.
	maxSummaryFaultBytes = 700 << 10
)

// WriteJobSummary writes the Markdown that GitHub Actions shows for a job.
func WriteJobSummary(w io.Writer, r *Report) error {
	return buffered(w, func(out *bufio.Writer) error {
		v, m := newView(r), &markdown{out: out}
		m.block("## retrylint")
		m.block("**" + escapeMarkdown(v.verdict()) + "** " + escapeMarkdown(v.scope()))
		if !v.Complete() {
			m.block("> [!CAUTION]\n> " + escapeMarkdown(inert(v.Unchecked+" "+v.Failure)))
		}
		m.scorecard(v)
		m.groups(v)
		m.endpoints(v)
		m.caveats(v)
		return nil
	})
}

type markdown struct {
	out  *bufio.Writer
	size int
}

func (m *markdown) block(text string) {
	_, _ = m.out.WriteString(text + "\n\n")
	m.size += len(text)
}

func (m *markdown) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	lines := []string{"| " + strings.Join(header, " | ") + " |", strings.Repeat("|---", len(header)) + "|"}
	for _, cells := range rows {
		line := "|"
		for _, cell := range cells {
			line += " " + escapeMarkdown(cell) + " |"
		}
		lines = append(lines, line)
	}
	m.block(strings.Join(lines, "\n"))
}

func (m *markdown) scorecard(v *view) {
	if line := v.controlLine(); line != "" {
		m.block(escapeMarkdown(line))
	}
	var rows [][]string
	for _, scenario := range v.scenarios() {
		rows = append(rows, []string{inert(scenario.Name), string(scenario.Result), outcomeOf(scenario)})
	}
	m.table(scorecardHeader, rows)
}

func (m *markdown) groups(v *view) {
	groups := v.groups()
	for shown := 0; len(groups) > 0 && shown < maxSummaryGroups && m.size < maxSummaryFaultBytes; shown++ {
		g := groups[0]
		groups = groups[1:]
		m.block("### " + escapeMarkdown(g.Level.String()+": "+g.title()))
		m.block(escapeMarkdown(brief(g.Message) + " " + g.extent()))
		var rows [][]string
		for _, r := range rowsOf(g.Finding, maxSteps) {
			if r.skipped > 0 {
				rows = append(rows, []string{"", "", "", notShown(r.skipped)})
			}
			rows = append(rows, []string{r.label, r.offset, r.status, r.remark})
		}
		m.table([]string{"Attempt", "Sent", "Status", "What happened"}, rows)
		for _, line := range append(g.advice(), g.places()...) {
			m.block(escapeMarkdown(line))
		}
	}
	m.moreGroups(groups)
}

func (m *markdown) moreGroups(groups []*group) {
	var rows [][]string
	for size := m.size; len(rows) < len(groups) && size < maxSummaryFaultBytes; {
		g := groups[len(rows)]
		cells := []string{g.Level.String(), g.title(), cmp.Or(describeCode(g.Code), describeOrigin(g.Origin)), brief(g.Message)}
		rows, size = append(rows, cells), size+len(escapeMarkdown(strings.Join(cells, " | ")))
	}
	if len(rows) > 0 {
		m.block("### More faults")
	}
	m.table([]string{"Level", "Fault", "Where", "What happened"}, rows)
	if rest := len(groups) - len(rows); rest > 0 {
		m.block(leftOut(rest))
	}
}

func (m *markdown) endpoints(v *view) {
	endpoints, rest := head(eventful(v.Result.Endpoints), maxTableEndpoints)
	var rows [][]string
	for _, e := range endpoints {
		rows = append(rows, append([]string{brief(e.String())}, endpointCounts(e)...))
	}
	m.table(endpointHeader, rows)
	if rest > 0 {
		m.block("and " + counted(rest, "more endpoint"))
	}
}

func (m *markdown) caveats(v *view) {
	if len(v.Result.Coverage) > 0 {
		m.block("### Not checked")
	}
	for _, spot := range v.Result.Coverage {
		m.block("- " + strings.ReplaceAll(escapeMarkdown(describeWithAdvice(spot)), "\n", "\n  - "))
	}
	for _, notice := range append(v.setting(), v.notices()...) {
		m.block(escapeMarkdown(notice))
	}
}

// escapeMarkdown also breaks up what GitHub would make a link, mention or formula.
func escapeMarkdown(text string) string { return markdownEscaper.Replace(strings.TrimSpace(text)) }

var markdownEscaper = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "|", `\|`,
	"[", `\[`, "]", `\]`, "(", `\(`, "#", `\#`, "$", `\$`, "@", "@&#8203;", "::", `\:\:`, "://", `\://`, "www.", `www\.`,
)
