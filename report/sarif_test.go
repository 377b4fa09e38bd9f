package report

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
	"retrylint/timeline"
)

func sarifRunOf(t *testing.T, r *Report) sarifRun {
	t.Helper()
	var log sarifLog
	if err := json.Unmarshal([]byte(render(t, "sarif", r)), &log); err != nil {
		t.Fatal(err)
	}
	return log.Runs[0]
}

func TestFingerprintSurvivesANewCapture(t *testing.T) {
	fingerprintOf := func(host, path string, line int) string {
		f := sampleFinding()
		f.Endpoint.Host, f.Endpoint.Path, f.Origin.Line = host, path, line
		return sarifRunOf(t, reportOf(f)).Results[0].Fingerprints.Primary
	}
	first := fingerprintOf("127.0.0.1:4001", "/a", 1)
	if first != fingerprintOf("127.0.0.1:4002", "/a", 2) || first == fingerprintOf("127.0.0.1:4001", "/b", 1) {
		t.Error("the fingerprint must follow the fault and nothing else")
	}
}

func TestOnlyACaptureHasOurLineHash(t *testing.T) {
	for _, result := range sarifRunOf(t, fullReport()).Results {
		inCapture := result.Locations[0].Physical.Artifact.URI == "capture.har"
		if got := result.Fingerprints; (got.Primary != "") != inCapture || got.Fault == "" {
			t.Errorf("in the capture: %v, yet %+v", inCapture, got)
		}
	}
}

func TestSARIFOwnsUpToItsLimit(t *testing.T) {
	run := sarifRunOf(t, stormReport(maxSARIFResults+7, maxSARIFResults+7))
	if note := run.Invocations[0].Notifications[0].Message.Text; len(run.Results) != maxSARIFResults || !strings.Contains(note, "7 more faults") {
		t.Errorf("%d results, and %q", len(run.Results), note)
	}
}

func TestFailedScenarioIsNoFailureOfTheTool(t *testing.T) {
	r := &Report{Result: &analyze.Result{}, Scorecard: &scorecard.Scorecard{Scenarios: []scorecard.Scenario{{Name: "quota", Result: scorecard.Fail}}}}
	if invocation := sarifRunOf(t, r).Invocations[0]; !invocation.Successful || invocation.Notifications[0].Level != "warning" {
		t.Errorf("got %+v", invocation)
	}
}

func TestSARIFMessagesHaveNoLinksOrPlaceholders(t *testing.T) {
	if got, want := sarifMessage(`[a](b) {0}`).Text, `\[a\](b) {{0}}`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLocationsAreRelativeURIs(t *testing.T) {
	inside, _ := filepath.Abs("captures/a b.har")
	for file, want := range map[string]string{
		inside: "captures/a%20b.har", "./a.har": "a.har", "-": "stdin", "": "traffic", "a:b#c.har": "./a:b%23c.har",
	} {
		if got := positionOf(&analyze.Finding{Origin: timeline.Origin{File: file}}).uri(); got != want {
			t.Errorf("capture %q: got %q, want %q", file, got, want)
		}
	}
	for file, want := range map[string]string{
		"src/api.py": "src/api.py", "https://me:pw@app.test/src/a.js?v=1": "src/a.js", "webpack:///./src/a.js": "src/a.js",
		"https://app.test/": "index.html", "a.js?token=abc": "a.js", "data:text/javascript,key=abc": "inline-script",
	} {
		if got := positionOf(&analyze.Finding{Code: &timeline.CodeLocation{File: file}}).uri(); got != want {
			t.Errorf("code %q: got %q, want %q", file, got, want)
		}
	}
}
