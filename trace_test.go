package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const sampleTrace = "testdata/loops/trace.zip"

func TestAFolderOfTestResultsGivesEachTraceOnce(t *testing.T) {
	folder, trace := t.TempDir(), readFile(t, sampleTrace)
	for name, content := range map[string][]byte{
		"test-results/checkout/trace.zip": trace, "playwright-report/data/5f3a.zip": trace, "stack-traces.zip": []byte("PK\x03\x04"),
	} {
		path := filepath.Join(folder, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, content, 0o644))
	}
	if got, want := lint(t, nil, folder), lint(t, nil, sampleTrace); got.Summary != want.Summary || got.code != 1 {
		t.Errorf("got %+v with exit code %d, want %+v", got.Summary, got.code, want.Summary)
	}
}

func TestAnArchiveThatCannotBeReadSaysWhy(t *testing.T) {
	trace, cut := readFile(t, sampleTrace), filepath.Join(t.TempDir(), "trace.zip")
	check(t, os.WriteFile(cut, trace[:len(trace)/2], 0o644))
	for argument, want := range map[string]string{cut: "cut off or damaged", filepath.Dir(cut): "cut off or damaged", "-": "name the file"} {
		if _, stderr, code := run(trace, "analyze", argument); code != 2 || !strings.Contains(string(stderr), want) {
			t.Errorf("%s: exit code %d, %s", argument, code, stderr)
		}
	}
}

func TestLoopsSurviveASavedHAR(t *testing.T) {
	for _, c := range casesIn(t, filepath.Dir(sampleTrace)) {
		want := lint(t, nil, c.path()).Findings
		for _, selection := range []string{"--only-findings=false", "--only-findings"} {
			saved, _, _ := run(nil, "timeline", "--format", "har", selection, c.path())
			if got := lint(t, saved, "-").Findings; !slices.Equal(got, want) {
				t.Errorf("%s, %s:\ngot  %+v\nwant %+v", c.Name, selection, got, want)
			}
		}
	}
}
