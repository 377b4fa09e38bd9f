package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/fatih/color"

	"retrylint/analyze"
)

const (
	// maxLiveEndpoints is how many faults of one rule get a line while traffic flows.
	maxLiveEndpoints = 10
	// A log is told the counts when they have grown by logFactor, or after logInterval.
	logFactor, logInterval = 10, time.Minute
	eraseLine              = "\r\x1b[K"
)

// A Live shows faults while traffic flows: each on one line when it first comes,
// and after that in a running count. A terminal keeps the count on its last line.
type Live struct {
	out   io.Writer
	style Style
	shown map[analyze.Fingerprint]bool
	rules []liveRule
	// repeats counts the findings that got no line.
	repeats int
	// told is the repeats at the last count that was shown, at toldAt.
	told   int
	toldAt time.Time
}

type liveRule struct {
	id              string
	findings, lines int
}

// NewLive returns a display that has shown nothing.
func NewLive(out io.Writer, style Style) *Live {
	return &Live{out: out, style: style, shown: map[analyze.Fingerprint]bool{}}
}

// Show takes the findings that are new at a time, which may be none.
func (l *Live) Show(findings []analyze.Finding, now time.Time) error {
	var fresh []*analyze.Finding
	for i := range findings {
		if l.count(&findings[i]) {
			fresh = append(fresh, &findings[i])
		}
	}
	if l.told == 0 && fresh != nil {
		l.toldAt = now
	}
	due := l.repeats > l.told && (l.repeats >= logFactor*max(l.told, 1) || now.Sub(l.toldAt) >= logInterval)
	if l.redraws() {
		due = l.repeats > l.told || l.repeats > 0 && fresh != nil
	}
	if !due && fresh == nil {
		return nil
	}
	return onTerminal(l.out, l.style, func(t *terminal) error {
		if l.redraws() && l.told > 0 {
			_, _ = t.out.WriteString(eraseLine)
		}
		for _, f := range fresh {
			t.line(t.level(f.Level) + gutter + t.paint(f.Rule, color.Bold) + gutter + brief(f.Endpoint.String()) + gutter + brief(f.Message))
		}
		if due {
			l.told, l.toldAt = l.repeats, now
			l.tell(t)
		}
		return nil
	})
}

// count reports whether the finding gets a line.
func (l *Live) count(f *analyze.Finding) bool {
	i := slices.IndexFunc(l.rules, func(rule liveRule) bool { return rule.id == f.Rule })
	if i < 0 {
		i, l.rules = len(l.rules), append(l.rules, liveRule{id: f.Rule})
	}
	rule, fault := &l.rules[i], f.Fingerprint()
	rule.findings, l.repeats = rule.findings+f.Count(), l.repeats+f.Count()
	if l.shown[fault] || rule.lines == maxLiveEndpoints {
		return false
	}
	l.shown[fault], rule.lines, l.repeats = true, rule.lines+1, l.repeats-1
	return true
}

func (l *Live) tell(t *terminal) {
	counts := make([]string, len(l.rules))
	for i, rule := range l.rules {
		counts[i] = fmt.Sprintf("%d %s", rule.findings, rule.id)
	}
	text := "So far: " + strings.Join(counts, ", ")
	if !l.redraws() {
		t.line(text)
		return
	}
	// A line that wraps could not be erased, and the terminal echoes ^C after it.
	_, _ = t.out.WriteString(t.paint(shorten(text, max(l.style.Width-len("^C "), 1)), color.Faint))
}

// redraws is false on a dumb terminal, and wherever colour is unwanted.
func (l *Live) redraws() bool { return l.style.Width > 0 && l.style.Color }

// Close makes way for the report.
func (l *Live) Close() {
	if l.redraws() && l.told > 0 {
		_, _ = io.WriteString(l.out, eraseLine)
	}
}
