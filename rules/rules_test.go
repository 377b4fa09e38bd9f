package rules_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"retrylint/internal/scripted"
	"retrylint/report"
	"retrylint/rules"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

func TestCases(t *testing.T) { scripted.Run(t, "testdata/*.txt") }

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
