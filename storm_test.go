package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// stormHAR has calls to /items/0, /items/1 and so on, each retried too early.
func stormHAR(calls int) []byte {
	const entry = `{"startedDateTime":%q,"time":10,"request":{"method":"GET","url":"https://api.test/items/%d","headers":[]},` +
		`"response":{"status":%d,"headers":[{"name":"Retry-After","value":"1"}]}}`
	var entries []string
	for call := range calls {
		for attempt, status := range []int{429, 200} {
			sent := time.Unix(1_800_000_000+2*int64(call), int64(attempt)*1e8)
			entries = append(entries, fmt.Sprintf(entry, sent.UTC().Format(time.RFC3339Nano), call, status))
		}
	}
	return []byte(`{"log":{"entries":[` + strings.Join(entries, ",\n") + "]}}")
}

func TestSettingsReachTheFindingsThatLeftMemory(t *testing.T) {
	storm, settings := stormHAR(5000), filepath.Join(t.TempDir(), "settings.yaml")
	check(t, os.WriteFile(settings, []byte(`
ignore: [{path: "/items/4*", reason: known}]
sources: {"GET /items/3*": "src/three.py:3"}
`), 0o644))
	const ignored, located = 1111, 1111

	table, stderr, _ := run(storm, "analyze", "--config", settings, "-")
	for _, want := range []string{"(3889 findings)", "1111 ignored", "Seen in 1111 of 5000", "Seen in 2778 of 5000"} {
		if !strings.Contains(strings.Join(strings.Fields(string(table)), " "), want) {
			t.Errorf("no %q in:\n%s%s", want, table, stderr)
		}
	}

	text, _, _ := run(storm, "analyze", "--config", settings, "--format", "json", "-")
	var report struct {
		Findings []struct {
			URL  string
			Code struct{ File string }
		}
	}
	check(t, json.Unmarshal(text, &report))
	urls, inSource := map[string]bool{}, 0
	for _, f := range report.Findings {
		if urls[f.URL] = true; f.Code.File != "" && strings.Contains(f.URL, "/items/3") {
			inSource++
		}
	}
	if len(report.Findings) != 5000-ignored || len(urls) != len(report.Findings) || inSource != located {
		t.Errorf("JSON has %d findings, %d distinct and %d with their source", len(report.Findings), len(urls), inSource)
	}
}
