package report

import (
	"strings"
	"testing"

	"retrylint/timeline"
)

// checkFormats looks for words in each format.
func checkFormats(t *testing.T, r *Report, words ...string) {
	t.Helper()
	for _, format := range everyFormat() {
		out := strings.ReplaceAll(render(t, format, r), "<wbr>", "")
		for _, word := range words {
			if !strings.Contains(out, word) {
				t.Errorf("%s lacks %q:\n%s", format, word, out)
			}
		}
	}
}

func TestEveryFormatShowsTheFramesAndTheTest(t *testing.T) {
	finding := sampleFinding()
	finding.Code = &timeline.CodeLocation{File: "app/http.py", Line: 7, Context: &timeline.CodeContext{
		Callers: []timeline.CodeLocation{{File: "app/orders.py", Line: 21}, {File: "tests/checkout.py", Line: 3}},
		Test:    "testPaying",
	}}
	checkFormats(t, reportOf(finding), "app/http.py", "app/orders.py", "tests/checkout.py", "testPaying")
}

func TestEveryFormatSaysHowTrafficWasIntercepted(t *testing.T) {
	r := reportOf()
	r.Interception = &timeline.Interception{
		Method: timeline.Hooks, Fallback: "no kernel", PassedThrough: []string{"passed.test"},
		Relayed: []string{"relayed.test"}, Refused: []string{"refused.test"}, Loopback: []string{"127.0.0.1"},
	}
	checkFormats(t, r, "hooks", "no kernel", "passed.test", "relayed.test", "refused.test", "127.0.0.1")
}

func TestEveryFormatNamesTheRunAndHowItFailed(t *testing.T) {
	r := reportOf()
	r.Command, r.Scenario, r.Settings, r.Failure = "python sync.py", "outage", "team.yaml", "The command failed: exit status 7."
	checkFormats(t, r, r.Command, r.Scenario, r.Settings, r.Failure)
}
