package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
	"retrylint/timeline"
)

var (
	start      = timeline.At(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))
	chat       = analyze.Endpoint{Method: "POST", Host: "api.openai.com", Path: "/v1/chat/completions"}
	earlyRetry = &analyze.Rule{
		ID: "early-retry", Level: analyze.Error, Summary: "A retry is sent before the wait is over.",
		Why: "It is refused again.", Quiet: "A wait of zero.", Fix: "Wait as long as the server asks.",
		Wrong: "sleep(1)", Right: "if throttled:\n    sleep(retry_after)",
		Source: analyze.Source{Title: "RFC 9110", URL: "https://www.rfc-editor.org/rfc/rfc9110"},
	}
)

func sampleFinding() analyze.Finding {
	step := func(number int, sent time.Duration) analyze.Step {
		return analyze.Step{
			Number: number, Sent: start.Add(sent), Received: start.Add(sent + time.Millisecond),
			Status: 429, Throttled: true, Failed: true, Answer: "Retry-After: 2", Hint: 2 * time.Second,
			Origin: timeline.Origin{File: "capture.har", Line: 100 * number},
		}
	}
	steps := []analyze.Step{step(1, 0), step(2, 3*time.Millisecond), step(3, 6*time.Millisecond)}
	for i := 1; i < len(steps); i++ {
		steps[i].Wait, steps[i].Early, steps[i].AtFault = 2*time.Millisecond, 1998*time.Millisecond, true
	}
	last := &steps[2]
	last.Status, last.Throttled, last.Failed, last.Answer, last.Hint = 200, false, false, "", 0
	return analyze.Finding{
		Rule: earlyRetry.ID, Level: analyze.Error, Confidence: analyze.Certain,
		Message: "Retried after 2 ms, but the server asked for 2 s.",
		Cause:   "Retry-After is in seconds and was used as milliseconds.", Fix: "Wait at least Retry-After x 1000 ms.",
		Endpoint: chat, URL: "https://api.openai.com/v1/chat/completions", Caller: 1, Attempts: 3,
		Evidence: steps, Origin: steps[1].Origin,
	}
}

func reportOf(findings ...analyze.Finding) *Report {
	return &Report{
		Result: &analyze.Result{
			Summary:   analyze.Summary{Exchanges: 12, Throttled: 3, Tested: true},
			Findings:  findings,
			Endpoints: []analyze.EndpointSummary{{Endpoint: chat, Calls: 9, Throttles: 3, Retries: 3, Wasted: 2, Findings: len(findings)}},
		},
		Rules: []*analyze.Rule{earlyRetry}, Version: "1.0.0", Inputs: []string{"capture.har"}, FailOn: analyze.Error,
	}
}

func fullReport() *Report {
	fromCode := sampleFinding()
	fromCode.Level, fromCode.SDK = analyze.Warning, "openai-python 1.54"
	fromCode.Code = &timeline.CodeLocation{File: "http://localhost:3000/src/api.js?token=abc", Line: 7, Column: 3}
	r := reportOf(fromCode, sampleFinding(), sampleFinding())
	r.Baselined, r.Notices = 4, []string{"An ignore matched nothing."}
	r.Result.Endpoints[0].Policy = "3 attempts, 2 ms apart"
	r.Result.Coverage = []timeline.BlindSpot{{Kind: timeline.Gap, Count: 2, Hosts: []string{"api.github.com"}}}
	return r
}

func probeReport() *Report {
	return &Report{Rules: []*analyze.Rule{earlyRetry}, Version: "1.0.0", FailOn: analyze.Error, Result: &analyze.Result{Summary: analyze.Summary{Exchanges: 5, Throttled: 3}}, Scorecard: &scorecard.Scorecard{
		Command: "python client.py", Notes: []string{"Writes were not forwarded."},
		Control: scorecard.Control{Ending: scorecard.Succeeded, Behaviour: "made 1 request, and exited 0", Requests: 1, Endpoints: []analyze.Endpoint{chat}},
		Scenarios: []scorecard.Scenario{
			{Name: "retry-after", Result: scorecard.Fail, Fault: "Two requests get 429 with Retry-After: 2.", Endpoints: []analyze.Endpoint{chat}, Behaviour: "retried after 2 ms each time, and succeeded at the third attempt", Findings: []analyze.Finding{sampleFinding()}},
			{Name: "no-hint", Result: scorecard.Fail, Behaviour: "gave up at once"},
			{Name: "quota", Result: scorecard.Pass, Behaviour: "stopped"},
			{Name: "batch", Result: scorecard.Untested, Behaviour: "sent no batch"},
			{Name: "hang-up", Result: scorecard.Skipped, Behaviour: "opened no stream"},
		},
	}}
}

// stormReport spreads n findings over a number of endpoints.
func stormReport(n, endpoints int) *Report {
	findings := make([]analyze.Finding, n)
	for i := range findings {
		findings[i] = sampleFinding()
		findings[i].Endpoint.Host = fmt.Sprintf("api%d.example.com", i%endpoints)
		findings[i].Endpoint.Path = fmt.Sprintf("/v1/thing%d", i%endpoints)
	}
	return reportOf(findings...)
}

// everyFormat adds the job summary to the formats of Write.
func everyFormat() []string { return append(Formats(), "markdown") }

func render(t *testing.T, format string, r *Report) string {
	t.Helper()
	var out strings.Builder
	var err error
	if format == "markdown" {
		err = WriteJobSummary(&out, r)
	} else {
		err = Write(&out, format, r, Style{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}
