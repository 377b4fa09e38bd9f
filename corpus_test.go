package main

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"retrylint/report"
)

const corpusDirectory = "testdata/corpus"

// canary is the start of the fake secret that the captures carry.
const canary = "CANARY0SECRET"

type corpusCase struct {
	Name, Capture, Keylog string
	Exchanges             int
	Must, May             []string
}

func corpus(t *testing.T) []corpusCase {
	var cases []corpusCase
	if err := json.Unmarshal(readFile(t, filepath.Join(corpusDirectory, "cases.json")), &cases); err != nil {
		t.Fatal(err)
	}
	return cases
}

func (c corpusCase) path() string { return filepath.Join(corpusDirectory, c.Capture) }

// command returns a command line with the case's key log added.
func (c corpusCase) command(args ...string) []string {
	if c.Keylog != "" {
		args = append(args, "--keylog", filepath.Join(corpusDirectory, c.Keylog))
	}
	return args
}

type finding struct{ Rule, Level, Confidence, Message, Cause, Method, URL string }

type verdict struct {
	Summary  struct{ Exchanges, Throttled int }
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

func TestCorpusGetsItsVerdicts(t *testing.T) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		got := lint(t, nil, c.command(c.path())...)
		if got.Summary.Exchanges != c.Exchanges {
			t.Errorf("read %d exchanges, want %d", got.Summary.Exchanges, c.Exchanges)
		}
		for _, rule := range c.Must {
			if !slices.ContainsFunc(got.Findings, func(f finding) bool { return f.Rule == rule }) {
				t.Errorf("missed %s", rule)
			}
		}
		for _, f := range got.Findings {
			if f.Level != "note" && !slices.Contains(c.Must, f.Rule) && !slices.Contains(c.May, f.Rule) {
				t.Errorf("false alarm %s: %s", f.Rule, f.Message)
			}
		}
		if got.hasError() != (got.code == 1) || got.code > 1 {
			t.Errorf("exit code %d", got.code)
		}
	})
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
	planted := corpusCase{Name: "planted", Capture: "../secrets.har"}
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
