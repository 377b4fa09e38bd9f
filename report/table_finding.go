package report

import (
	"slices"
	"strings"

	"github.com/fatih/color"

	"retrylint/analyze"
	"retrylint/timeline"
)

func (t *terminal) group(g *group) {
	t.groupHeading(g)
	t.paragraph(2, brief(g.Message))
	t.evidence(rowsOf(g.Finding, maxSteps))
	t.paragraph(2, g.extent())
	for _, line := range codeLines(g.Code) {
		t.line("  " + line)
	}
	for _, advice := range g.advice() {
		t.item(2, advice)
	}
	t.paragraph(2, "More: retrylint explain "+g.Rule, color.Faint)
}

// groupHeading puts the place at the right, or below if the line is full. The
// place is never shortened, so that an editor can open it.
func (t *terminal) groupHeading(g *group) {
	used := len(g.Level.String()) + len(g.Rule) + 2*len(gutter)
	endpoint := fitEndpoint(g.Endpoint, t.width-used)
	heading := t.level(g.Level) + gutter + t.paint(g.Rule, color.Bold) + gutter + endpoint
	place := describeOrigin(g.Origin)
	if gap := t.width - used - columnsOf(endpoint) - columnsOf(place); gap >= len(gutter) || place == "" {
		t.line(heading + spaces(gap) + t.paint(place, color.Faint))
		return
	}
	t.line(heading)
	t.line("  " + t.paint(place, color.Faint))
}

const (
	evidenceIndent = 4
	minChartWidth  = 16
	maxChartWidth  = 32
)

func (t *terminal) evidence(rows []row) {
	var labelWidth, offsetWidth, remarkWidth int
	for _, r := range rows {
		labelWidth = max(labelWidth, len(r.label))
		offsetWidth = max(offsetWidth, len(r.offset))
		remarkWidth = max(remarkWidth, columnsOf(r.remark))
	}
	remarkAt := evidenceIndent + labelWidth + offsetWidth + len("429") + 3*len(gutter)
	chartAt := remarkAt + remarkWidth + len(gutter)
	chart := newChart(rows, min(t.width-chartAt, maxChartWidth))
	for _, r := range rows {
		if r.skipped > 0 {
			t.line(spaces(evidenceIndent) + notShown(r.skipped))
		}
		var tone []color.Attribute
		if r.AtFault {
			tone = []color.Attribute{color.FgRed}
		}
		lead := spaces(evidenceIndent) + padRight(r.label, labelWidth) + gutter + padLeft(r.offset, offsetWidth) + gutter + r.status + gutter
		// A remark takes several lines only where there is no room for a chart.
		parts := wrap(r.remark, t.width-remarkAt)
		if parts == nil {
			parts = []string{""}
		}
		for _, part := range parts {
			text, picture := strings.TrimRight(lead+shorten(part, t.width-remarkAt), " "), ""
			if chart != nil {
				picture = spaces(chartAt-columnsOf(text)) + chart.draw(t, r.Step)
			}
			t.line(t.paint(text, tone...) + picture)
			lead = spaces(remarkAt)
		}
	}
}

// A chart draws each step on one axis of time: a mark where it was sent, and
// a band for the wait that its answer asked for.
type chart struct {
	start, end timeline.Instant
	width      int
}

// newChart returns nil where a picture would not fit or would not help.
func newChart(rows []row, width int) *chart {
	hinted := slices.ContainsFunc(rows, func(r row) bool { return r.Hint > 0 })
	if width < minChartWidth || len(rows) < 2 || (!hinted && len(rows) < 4) {
		return nil
	}
	c := &chart{start: rows[0].Sent, end: rows[0].Sent + 1, width: width}
	for _, r := range rows {
		c.start, c.end = min(c.start, r.Sent), max(c.end, r.Sent, r.Received.Add(r.Hint))
	}
	return c
}

func (c *chart) column(at timeline.Instant) int {
	return int(float64(at-c.start) / float64(c.end-c.start) * float64(c.width-1))
}

func (c *chart) draw(t *terminal, step analyze.Step) string {
	at, mark := c.column(step.Sent), "o"
	if step.AtFault {
		mark = t.paint("x", color.FgRed, color.Bold)
	}
	band := 0
	if step.Hint > 0 {
		band = max(c.column(step.Received.Add(step.Hint))-at, 0)
	}
	return spaces(at) + mark + t.paint(strings.Repeat("░", band), color.FgYellow)
}
