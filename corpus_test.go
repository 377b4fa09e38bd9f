package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"retrylint/report"
)

const corpusDirectory = "testdata/corpus"

// canary is the start of the fake secret that the captures carry.
const canary = "CANARY0SECRET"

// A corpusCase is a row of a cases.json. In Must, "a|b" is either rule; Never
// lists rules that may not show even as notes.
type corpusCase struct {
	Name, Capture, Keylog string
	Exchanges             int
	Must, May, Never      []string
	Exit                  *int
	Status                string

	directory string
}

func corpus(t *testing.T) []corpusCase { return casesIn(t, corpusDirectory) }

func casesIn(t *testing.T, directory string) (cases []corpusCase) {
	check(t, json.Unmarshal(readFile(t, filepath.Join(directory, "cases.json")), &cases))
	for i := range cases {
		cases[i].directory = directory
	}
	return cases
}

func (c corpusCase) path() string { return filepath.Join(c.directory, c.Capture) }

// command returns a command line with the case's key log added.
func (c corpusCase) command(args ...string) []string {
	if c.Keylog != "" {
		args = append(args, "--keylog", filepath.Join(c.directory, c.Keylog))
	}
	return args
}

type finding struct{ Rule, Level, Confidence, Message, Cause, Method, URL string }

type verdict struct {
	Summary struct {
		Exchanges, Throttled int
		Status               string
	}
	Findings []finding
	Coverage []struct{ Kind string }
	code     int
}

func lint(t *testing.T, stdin []byte, args ...string) verdict {
	t.Helper()
	stdout, stderr, code := run(stdin, append([]string{"analyze", "--format", "json"}, args...)...)
	v := verdict{code: code}
	if err := json.Unmarshal(stdout, &v); err != nil {
		t.Fatalf("no report: %v\n%s", err, stderr)
	}
	return v
}

func (v verdict) hasError() bool {
	return slices.ContainsFunc(v.Findings, func(f finding) bool { return f.Level == "error" })
}

func eachCase(t *testing.T, test func(*testing.T, corpusCase)) {
	for _, c := range corpus(t) {
		t.Run(c.Name, func(t *testing.T) { test(t, c) })
	}
}

func TestLabelledCapturesGetTheirVerdicts(t *testing.T) {
	lists, _ := filepath.Glob("testdata/*/cases.json")
	for _, list := range lists {
		for _, c := range casesIn(t, filepath.Dir(list)) {
			t.Run(filepath.Base(c.directory)+"/"+c.Name, func(t *testing.T) { c.score(t, lint(t, nil, c.command(c.path())...)) })
		}
	}
}

func (c corpusCase) score(t *testing.T, got verdict) {
	if got.Summary.Exchanges != c.Exchanges {
		t.Errorf("read %d exchanges, want %d", got.Summary.Exchanges, c.Exchanges)
	}
	for _, either := range c.Must {
		if !slices.ContainsFunc(got.Findings, func(f finding) bool { return slices.Contains(strings.Split(either, "|"), f.Rule) }) {
			t.Errorf("missed %s", either)
		}
	}
	allowed := strings.Split(strings.Join(slices.Concat(c.Must, c.May), "|"), "|")
	for _, f := range got.Findings {
		if f.Level != "note" && !slices.Contains(allowed, f.Rule) || slices.Contains(c.Never, f.Rule) {
			t.Errorf("false alarm %s: %s", f.Rule, f.Message)
		}
	}
	code := 0
	if c.Exit != nil {
		code = *c.Exit
	} else if got.hasError() {
		code = 1
	}
	if got.code != code || got.Summary.Status != cmp.Or(c.Status, got.Summary.Status) {
		t.Errorf("exit code %d, status %s", got.code, got.Summary.Status)
	}
}

func TestPipeGivesTheSameFindingsAsFile(t *testing.T) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		file, pipe := lint(t, nil, c.command(c.path())...), lint(t, readFile(t, c.path()), c.command("-")...)
		if !slices.Equal(file.Findings, pipe.Findings) || file.Summary != pipe.Summary {
			t.Errorf("file: %+v\npipe: %+v", file, pipe)
		}
	})
}

func TestSavedHARLintsToTheSameFindings(t *testing.T) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		want := lint(t, nil, c.command(c.path())...).Findings
		for _, selection := range []string{"--only-findings=false", "--only-findings"} {
			saved, _, _ := run(nil, c.command("timeline", "--format", "har", selection, c.path())...)
			if got := lint(t, saved, "-").Findings; !slices.Equal(got, want) {
				t.Errorf("%s:\ngot  %+v\nwant %+v", selection, got, want)
			}
		}
	})
}

func TestNoOutputHoldsASecret(t *testing.T) {
	planted := corpusCase{Name: "planted", Capture: "secrets.har", directory: "testdata"}
	for _, c := range append(corpus(t), planted) {
		baseline := filepath.Join(t.TempDir(), "baseline.json")
		commands := [][]string{{"analyze", "--write-baseline", baseline}}
		for _, format := range report.Formats() {
			commands = append(commands, []string{"analyze", "--pedantic", "--format", format})
		}
		for _, format := range []string{"table", "jsonl", "har"} {
			commands = append(commands, []string{"timeline", "--format", format})
		}
		for _, command := range commands {
			stdout, stderr, code := run(nil, c.command(append(command, c.path())...)...)
			all := slices.Concat(stdout, stderr, readFile(t, baseline))
			if code > 1 || bytes.Contains(bytes.ToUpper(all), []byte(canary)) || bytes.Contains(all, []byte("\x1b")) {
				t.Errorf("%s: %v exits %d, or holds a secret or an escape", c.Name, command, code)
			}
		}
	}
}
