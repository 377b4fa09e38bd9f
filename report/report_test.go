package report

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
	"retrylint/timeline"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

func expect(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || got != lineFeeds(string(want)) {
		t.Errorf("output differs from %s (%v):\n%s", path, err, got)
	}
}

func TestExpectedOutput(t *testing.T) {
	for _, format := range everyFormat() {
		if format != "html" {
			expect(t, "lint."+format, render(t, format, fullReport()))
			expect(t, "probe."+format, render(t, format, probeReport()))
		}
	}
}

func TestRuleText(t *testing.T) {
	var out strings.Builder
	if err := errors.Join(RuleList(&out, []*analyze.Rule{earlyRetry}, Style{}), Explain(&out, earlyRetry, Style{})); err != nil {
		t.Fatal(err)
	}
	expect(t, "rule.txt", out.String())
}

func TestNoFormatLooksCleanWithoutEvidence(t *testing.T) {
	unread := &Report{Unchecked: "All of it was encrypted.", Result: &analyze.Result{
		Coverage: []timeline.BlindSpot{{Kind: timeline.NoKeys, Count: 1, Hosts: []string{"api.test"}}},
	}}
	untested := &Report{Result: &analyze.Result{Summary: analyze.Summary{Exchanges: 5}}}
	for _, format := range everyFormat() {
		for r, wanted := range map[*Report][]string{
			unread:   {"All of it was encrypted.", "api.test", "--keylog", "No verdict"},
			untested: {"nothing was put to the test"},
		} {
			got := render(t, format, r)
			for _, want := range wanted {
				if !strings.Contains(got, want) || strings.Contains(got, "No findings") {
					t.Errorf("%s lacks %q or looks clean:\n%s", format, want, got)
				}
			}
		}
	}
	if !strings.Contains(render(t, "junit", unread), "<error") || !strings.Contains(render(t, "sarif", unread), `"executionSuccessful": false`) {
		t.Error("a CI server would take an unread capture for a success")
	}
}

func TestAFindingInTheControlFailsTheProbe(t *testing.T) {
	r := probeReport()
	r.Scorecard.Scenarios, r.Scorecard.Control.Findings = r.Scorecard.Scenarios[2:], []analyze.Finding{sampleFinding()}
	if r.Status() != analyze.Failed || !strings.Contains(render(t, "junit", r), "<failure") || len(sarifRunOf(t, r).Results) != 1 {
		t.Errorf("status %s", r.Status())
	}
}

func TestEmptyListsAreNotNull(t *testing.T) {
	for format, field := range map[string]string{"json": `"findings": []`, "sarif": `"results": []`} {
		if got := render(t, format, reportOf()); !strings.Contains(got, field) || strings.Contains(got, "null") {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestJUnitFailsJustWhenTheRunDoes(t *testing.T) {
	for _, c := range []struct {
		failOn     analyze.Level
		confidence analyze.Confidence
		want       bool
	}{
		{analyze.Warning, analyze.Likely, true},
		{analyze.Error, analyze.Certain, false},
		{analyze.Note, analyze.Possible, false},
		{analyze.Off, analyze.Certain, false},
	} {
		f := sampleFinding()
		f.Level, f.Confidence = analyze.Warning, c.confidence
		r := reportOf(f)
		r.FailOn = c.failOn
		if got := strings.Contains(render(t, "junit", r), "<failure"); got != c.want {
			t.Errorf("%+v: failure is %v", c, got)
		}
	}
}

func reportWithText(text string) *Report {
	f := sampleFinding()
	f.Message, f.Cause, f.Fix, f.URL, f.SDK, f.Origin.File = text, text, text, text, text, text
	f.Endpoint, f.Code = analyze.Endpoint{Method: text, Host: text, Path: text}, &timeline.CodeLocation{File: text}
	f.Evidence[0].Answer, f.Evidence[0].Request, f.Evidence[0].Origin.File = text, text, text
	r := reportOf(f)
	r.Command, r.Scenario, r.Settings, r.Failure = text, text, text, text
	r.Result.Traffic = []analyze.Traffic{{Host: text, Capture: text, Step: time.Second, Buckets: []analyze.Bucket{{Failed: 1}}}}
	r.Inputs, r.Notices, r.Unchecked = []string{text}, []string{text}, text
	r.Result.Endpoints[0].Endpoint, r.Result.Endpoints[0].Policy = f.Endpoint, text
	r.Result.Coverage = []timeline.BlindSpot{{Kind: timeline.Gap, Hosts: []string{text}, Origin: f.Origin}}
	r.Scorecard = &scorecard.Scorecard{Command: text, Notes: []string{text}, Scenarios: []scorecard.Scenario{
		{Name: "outage", Result: scorecard.Fail, Fault: text, Behaviour: text, Endpoints: []analyze.Endpoint{f.Endpoint}, Findings: r.Result.Findings},
	}}
	return r
}

func FuzzCapturedTextStaysText(f *testing.F) {
	for _, seed := range []string{
		"\x1b[2J\x1b]0;title\a\u009b\u202e\x00\xff\r\ufffe", "::stop-commands::x", "a\n::stop-commands::x",
		strings.Repeat("word ::stop-commands::x ", 9), "##[group]", "</script></pre><img src=x>]]>&", "![a](http://b.test)|`",
		strings.Repeat("日本語", 200),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range everyFormat() {
			got := render(t, format, reportWithText(text))
			acts := func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) }
			if !utf8.ValidString(got) || strings.ContainsFunc(got, acts) || strings.Contains(got, "##[") {
				t.Errorf("%s has active characters: %q", format, got)
			}
			for line := range strings.Lines(got) {
				line = strings.TrimSpace(line)
				command, _, _ := strings.Cut(line, " ")
				ours := format == "github" && (command == "::error" || command == "::warning" || command == "::notice")
				if strings.HasPrefix(line, "::") && !ours {
					t.Errorf("%s has a workflow command: %q", format, line)
				}
			}
			if !wellFormed(format, got) {
				t.Errorf("%s is not well formed:\n%s", format, got)
			}
		}
	})
}

func wellFormed(format, output string) bool {
	switch format {
	case "json", "sarif":
		return json.Valid([]byte(output))
	case "junit":
		return xml.Unmarshal([]byte(output), new(junitReport)) == nil
	case "html":
		return !strings.Contains(output, "<img") && strings.Count(output, "</script") == 1
	case "markdown":
		return !strings.Contains(output, "<") && !strings.Contains(output, "](")
	}
	return true
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteErrorsAreReturned(t *testing.T) {
	for _, format := range Formats() {
		for _, r := range []*Report{reportOf(), stormReport(300, 300)} {
			if err := Write(fullDisk{}, format, r, Style{}); !errors.Is(err, errFull) {
				t.Errorf("%s: got %v", format, err)
			}
		}
	}
	if err := Write(io.Discard, "yaml", reportOf(), Style{}); err == nil || !strings.Contains(err.Error(), "sarif") {
		t.Errorf("unknown format: got %v", err)
	}
}

func BenchmarkStorm(b *testing.B) {
	r := stormReport(200_000, 1000)
	for _, format := range Formats() {
		b.Run(format, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := Write(io.Discard, format, r, Style{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
