package rules_test

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"retrylint/analyze"
	"retrylint/provider"
	"retrylint/report"
	"retrylint/rules"
	"retrylint/timeline"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

func lint(exchanges []*timeline.Exchange, notes ...timeline.Note) *analyze.Result {
	slices.SortStableFunc(exchanges, func(a, b *timeline.Exchange) int { return cmp.Compare(a.Received, b.Received) })
	analyzer := analyze.New(rules.All(), provider.NewSet(), analyze.Settings{})
	for _, note := range notes {
		analyzer.Note(note)
	}
	for _, exchange := range exchanges {
		analyzer.Exchange(exchange)
	}
	return analyzer.Finish()
}

// TestCases runs the cases in testdata. Each lists its traffic (see parseLine),
// every finding that it must have ("want"), and any words that the findings or
// the observed policy must hold ("says") or lack ("denies"). A surplus finding fails too.
func TestCases(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range archive.Files {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".txt")+"/"+c.Name, func(t *testing.T) { runCase(t, string(c.Data)) })
		}
	}
}

func runCase(t *testing.T, script string) {
	var exchanges []*timeline.Exchange
	var notes []timeline.Note
	var want, says, denies []string
	for line := range strings.Lines(script) {
		switch word, rest, _ := strings.Cut(strings.TrimSpace(line), " "); word {
		case "", "#":
		case "want":
			want = append(want, strings.Fields(rest)...)
		case "says":
			says = append(says, rest)
		case "denies":
			denies = append(denies, rest)
		case "gap":
			notes = append(notes, timeline.Note{Kind: timeline.Gap, At: timeline.At(epoch.Add(seconds(t, rest)))})
		default:
			exchanges = append(exchanges, parseLine(t, word+" "+rest)...)
		}
	}
	result := lint(exchanges, notes...)
	var got, text []string
	for _, f := range result.Findings {
		got = append(got, f.Rule)
		text = append(text, strings.Join([]string{f.Level.String(), f.Confidence.String(), f.Message, f.Cause, f.Fix}, " "))
	}
	for _, endpoint := range result.Endpoints {
		text = append(text, endpoint.Policy)
	}
	all := strings.Join(text, "\n")
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v\n%s", got, want, all)
	}
	for _, words := range denies {
		if strings.Contains(all, words) {
			t.Errorf("%q is in\n%s", words, all)
		}
	}
	for _, words := range says {
		if !strings.Contains(all, words) {
			t.Errorf("nothing says %q in\n%s", words, all)
		}
	}
}

func TestEveryRuleIsExplainedAndTested(t *testing.T) {
	for _, rule := range rules.All() {
		if slices.Contains([]string{rule.Summary, rule.Why, rule.Quiet, rule.Fix, rule.Wrong, rule.Right, rule.Source.URL}, "") {
			t.Errorf("%s lacks a part of its explanation", rule.ID)
		}
		if rule.Check == nil {
			continue // Only a probe shows it, and the probe's tests have its cases.
		}
		cases, err := os.ReadFile(filepath.Join("testdata", rule.ID+".txt"))
		if err != nil || !strings.Contains(string(cases), "want "+rule.ID) {
			t.Errorf("%s has no case in which it fires: %v", rule.ID, err)
		}
	}
}

func TestDocsMatchTheRules(t *testing.T) {
	const path, marker = "../docs/rules.md", "<!-- The rest is generated: go test ./rules -run Docs -update -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), marker)
	want := introduction + marker + "\n| Rule | Level | Finds |\n|---|---|---|\n"
	for _, rule := range rules.All() {
		want += "| [`" + rule.ID + "`](#" + rule.ID + ") | " + rule.Level.String() + " | " + rule.Summary + " |\n"
	}
	for _, rule := range rules.All() {
		want += "\n" + report.RuleMarkdown(rule)
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("docs/rules.md is out of date; run: go test ./rules -run Docs -update")
	}
}
