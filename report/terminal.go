package report

import (
	"bufio"
	"cmp"
	"io"
	"strings"

	"github.com/fatih/color"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"retrylint/analyze"
)

const (
	defaultWidth = 80
	minWidth     = 60
	maxWidth     = 120
	// gutter separates columns.
	gutter = "  "
)

// A terminal lays out text that is already inert.
type terminal struct {
	out   *bufio.Writer
	color bool
	width int
}

func newTerminal(out *bufio.Writer, style Style) *terminal {
	return &terminal{out, style.Color, min(max(cmp.Or(style.Width, defaultWidth), minWidth), maxWidth)}
}

func onTerminal(w io.Writer, style Style, draw func(*terminal) error) error {
	return buffered(w, func(out *bufio.Writer) error { return draw(newTerminal(out, style)) })
}

func (t *terminal) line(text string) {
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		// GitHub Actions would take the line for a command.
		text = strings.Replace(text, "::", `\x3a:`, 1)
	}
	_, _ = t.out.WriteString(strings.TrimRight(text, " "))
	_ = t.out.WriteByte('\n')
}

func (t *terminal) paragraph(indent int, text string, attributes ...color.Attribute) {
	for _, line := range wrap(text, t.width-indent) {
		t.line(spaces(indent) + t.paint(line, attributes...))
	}
}

// item is a paragraph whose later lines hang under its first.
func (t *terminal) item(indent int, text string) {
	const hang = 2
	lines := wrap(text, t.width-indent)
	if len(lines) > 0 {
		t.line(spaces(indent) + lines[0])
		t.paragraph(indent+hang, strings.Join(lines[1:], " "))
	}
}

func (t *terminal) heading(text string) { t.line(t.paint(text, color.Bold)) }

func (t *terminal) paint(text string, attributes ...color.Attribute) string {
	if !t.color || len(attributes) == 0 || text == "" {
		return text
	}
	brush := color.New(attributes...)
	brush.EnableColor()
	return brush.Sprint(text)
}

func (t *terminal) level(level analyze.Level) string {
	colors := [...]color.Attribute{analyze.Note: color.FgCyan, analyze.Warning: color.FgYellow, analyze.Error: color.FgRed}
	return t.paint(level.String(), colors[level], color.Bold)
}

// grid draws rows under a header. The caller makes the cells fit.
func (t *terminal) grid(header []string, alignment tw.Alignment, rows [][]string) error {
	var drawn strings.Builder
	table := tablewriter.NewTable(&drawn,
		tablewriter.WithRendition(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		}),
		tablewriter.WithPadding(tw.Padding{Right: gutter, Overwrite: true}),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithAlignment(alignment),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
	)
	table.Header(header)
	if err := table.Bulk(rows); err != nil {
		return err
	}
	if err := table.Render(); err != nil {
		return err
	}
	lines := strings.Split(strings.TrimRight(drawn.String(), "\n"), "\n")
	t.heading(strings.TrimRight(lines[0], " "))
	for _, line := range lines[1:] {
		t.line(line)
	}
	return nil
}
