package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

// released holds files that 0.1.0 wrote or documented. Its saved HARs are
// scored with the other labelled captures.
const released = "testdata/released/"

func TestReleasedBaselineStillAcceptsItsFaults(t *testing.T) {
	for _, capture := range []string{"saved-bug-github-403-as-generic.har", "saved-graph-batch-carries-on.har"} {
		before, after := lint(t, nil, released+capture), lint(t, nil, "--baseline", released+"baseline.json", released+capture)
		if len(before.Findings) == 0 || len(after.Findings) > 0 || after.code != 0 {
			t.Errorf("%s: %d findings became %+v, with exit code %d", capture, len(before.Findings), after.Findings, after.code)
		}
	}
}

func TestReleasedSettingsStillApply(t *testing.T) {
	stdout, stderr, code := run(nil, "analyze", "--config", released+"settings.yaml", released+"saved-bug-github-403-as-generic.har")
	if code != 1 || !bytes.Contains(stdout, []byte("src/github_client.py")) {
		t.Errorf("exit code %d\n%s%s", code, stdout, stderr)
	}
}

func TestReleasedFlagsStillExist(t *testing.T) {
	for line := range strings.Lines(string(readFile(t, released+"flags.txt"))) {
		command, flag, _ := strings.Cut(strings.TrimSpace(line), " ")
		if help, _, _ := run(nil, command, "--help"); !bytes.Contains(help, []byte(flag+" ")) {
			t.Errorf("%s lacks %s", command, flag)
		}
	}
}

func TestReleasedJSONFieldsStillExist(t *testing.T) {
	report, _, _ := run(nil, "analyze", "--format", "json", "--config", released+"settings.yaml", released+"saved-bug-github-403-as-generic.har")
	now := map[string]bool{}
	eachField(report, "", func(path string) { now[path] = true })
	eachField(readFile(t, released+"report.json"), "", func(path string) {
		if !now[path] {
			t.Errorf("the report lacks %s", path)
		}
	})
}

func eachField(value json.RawMessage, path string, visit func(path string)) {
	var object map[string]json.RawMessage
	var array []json.RawMessage
	if json.Unmarshal(value, &object) == nil {
		for name, member := range object {
			visit(path + "." + name)
			eachField(member, path+"."+name, visit)
		}
	} else if json.Unmarshal(value, &array) == nil {
		for _, element := range array {
			eachField(element, path+"[]", visit)
		}
	}
}
