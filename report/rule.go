package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"

	"retrylint/analyze"
)

// RuleList writes each rule with its level and summary.
func RuleList(w io.Writer, rules []*analyze.Rule, style Style) error {
	return onTerminal(w, style, func(t *terminal) error {
		for _, rule := range rules {
			t.ruleHeading(rule)
		}
		t.line("")
		t.paragraph(0, "More: retrylint explain RULE", color.Faint)
		return nil
	})
}

// Explain writes all that is known about a rule.
func Explain(w io.Writer, rule *analyze.Rule, style Style) error {
	return onTerminal(w, style, func(t *terminal) error {
		t.ruleHeading(rule)
		for _, section := range sectionsOf(rule) {
			t.line("")
			t.heading(section.title)
			if !section.code {
				t.paragraph(2, section.text)
				continue
			}
			for line := range strings.SplitSeq(section.text, "\n") {
				t.line("    " + line)
			}
		}
		if rule.Source.URL != "" {
			t.line("")
			t.heading("Source")
			t.paragraph(2, rule.Source.Title)
			t.line("  " + rule.Source.URL)
		}
		return nil
	})
}

func (t *terminal) ruleHeading(rule *analyze.Rule) {
	t.line(t.paint(rule.ID, color.Bold) + gutter + t.level(rule.Level))
	t.paragraph(2, rule.Summary)
}

// RuleMarkdown explains a rule under a second-level heading.
func RuleMarkdown(rule *analyze.Rule) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## %s\n\n%s Default level: %s.\n", rule.ID, rule.Summary, rule.Level)
	for _, section := range sectionsOf(rule) {
		if section.code {
			fmt.Fprintf(&b, "\n**%s:**\n\n```python\n%s\n```\n", section.title, section.text)
		} else {
			fmt.Fprintf(&b, "\n**%s:** %s\n", section.title, section.text)
		}
	}
	if rule.Source.URL != "" {
		fmt.Fprintf(&b, "\n**Source:** [%s](%s)\n", rule.Source.Title, rule.Source.URL)
	}
	return b.String()
}

type section struct {
	title, text string
	code        bool
}

func sectionsOf(rule *analyze.Rule) []section {
	var sections []section
	for _, s := range []section{
		{"Why it matters", rule.Why, false},
		{"Fix", rule.Fix, false},
		{"Wrong", rule.Wrong, true},
		{"Right", rule.Right, true},
		{"Not reported", rule.Quiet, false},
	} {
		if s.text = strings.Trim(s.text, "\n"); s.text != "" {
			sections = append(sections, s)
		}
	}
	return sections
}
