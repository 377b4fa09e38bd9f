package report

import (
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"retrylint/analyze"
	"retrylint/internal/testenv"
	"retrylint/probe/scorecard"
	"retrylint/timeline"
)

func between(s, start, end string) string {
	_, s, _ = strings.Cut(s, start)
	s, _, _ = strings.Cut(s, end)
	return s
}

func TestPageAllowsOnlyItsOwnCode(t *testing.T) {
	page := render(t, "html", fullReport())
	want := "default-src 'none'; style-src '" + contentHash(between(page, "<style>", "</style>")) +
		"'; script-src '" + contentHash(between(page, "<script>", "</script>")) + "'"
	if got := html.UnescapeString(between(page, `Policy" content="`, `"`)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPageCountsWhatItLeavesOut(t *testing.T) {
	manyFaults := stormReport(maxPageFaults+3, maxPageFaults+3)
	manyFaults.Result.Endpoints = make([]analyze.EndpointSummary, maxPageEndpoints+5)
	for r, wanted := range map[*Report][]string{
		stormReport(maxFurtherCalls+8, 1): {"20 more calls (7 others"},
		manyFaults:                        {"3 more faults", "5 more endpoints"},
		reportOf(longCall()):              {"… 86 attempts not shown"},
	} {
		page := render(t, "html", r)
		for _, want := range wanted {
			if !strings.Contains(page, want) {
				t.Errorf("the page lacks %q", want)
			}
		}
	}
}

func TestPageSaysWhatIsAStatisticAndWhatIsUnknown(t *testing.T) {
	pooled, elsewhere := sampleFinding(), sampleFinding()
	pooled.Pooled, pooled.OutOf, elsewhere.Endpoint.Path = true, analyze.Denominator{Count: 240, Noun: "failure"}, "/v1/embeddings"
	r := reportOf(pooled, elsewhere)
	r.Result.Endpoints[0].Ambiguous = true
	page := render(t, "html", r)
	for _, want := range []string{"240 failures", "2 endpoints", "<td>?</td>", "could not be told apart"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestOnlyAWhollyReadRunHasAGreenHeadline(t *testing.T) {
	partly := reportOf()
	partly.Result.Coverage = []timeline.BlindSpot{{Kind: timeline.Gap, Count: 1}}
	for r, want := range map[*Report]string{reportOf(): "passed", partly: "untested"} {
		if got := between(render(t, "html", r), `<h1 class="`, `"`); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnEarlyRetryIsDrawnInsideTheWait(t *testing.T) {
	f := sampleFinding()
	f.Evidence[1].Sent = start.Add(time.Second)
	retry := newTimelineChart(&f).Rows[1]
	if wait := retry.Waits[0]; retry.Flight.From < wait.From+40 || retry.Flight.From > wait.To-20 || retry.Tone != "wrong" {
		t.Errorf("got %+v", retry)
	}
}

// longCall has 100 attempts, of which the first twelve and the last two are kept.
func longCall() analyze.Finding {
	f := sampleFinding()
	step := f.Evidence[1]
	f.Attempts, f.Evidence = 100, f.Evidence[:1]
	f.Evidence[0].Answer = "x-ratelimit-reset-requests-per-organisation: 2026-03-01T12:00:02.000000000Z"
	for _, step.Number = range []int{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 99, 100} {
		step.Sent = start.Add(time.Duration(step.Number) * 17 * time.Millisecond)
		step.Received = step.Sent
		f.Evidence = append(f.Evidence, step)
	}
	return f
}

// busyReport has 60 faults, each with an endpoint and a line of its own, and 10 quiet endpoints.
func busyReport() *Report {
	r := reportOf()
	r.Result.Endpoints = nil
	for i := range 70 {
		f := longCall()
		f.Endpoint = analyze.Endpoint{Method: "GET", Host: fmt.Sprint("api", i%2, ".example.test"), Path: fmt.Sprintf("/v1/organisations/{id}/subscriptions/thing%02d", i)}
		f.Level = analyze.Error - analyze.Level(i/40)
		f.Code = &timeline.CodeLocation{File: "src/subscriptions/client.py", Line: i + 1}
		row := analyze.EndpointSummary{Endpoint: f.Endpoint, Calls: 100 + i*i}
		if i < 60 {
			r.Result.Findings, row.Findings = append(r.Result.Findings, f), 1
		}
		r.Result.Endpoints = append(r.Result.Endpoints, row)
	}
	r.Result.Traffic = []analyze.Traffic{{
		Host: "api0.example.test", Start: start, Step: time.Second, Buckets: []analyze.Bucket{{Succeeded: 9}, {Succeeded: 2, Throttled: 3000}, {Failed: 4}},
		Waits: []analyze.Span{{From: start.Add(time.Second), To: start.Add(time.Hour)}},
	}}
	return r
}

func TestPageInABrowser(t *testing.T) {
	testenv.Long(t)
	node, chromium := testenv.Need(t, "node"), testenv.Need(t, "chromium")
	if _, err := os.Stat("../.ci/tools/node_modules/playwright-core"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs npm ci --prefix .ci/tools")
	}
	probe := probeReport()
	underOutage := sampleFinding()
	underOutage.Message = "Seen in the outage."
	probe.Scorecard.Scenarios = append(probe.Scorecard.Scenarios, scorecard.Scenario{Name: "outage", Result: scorecard.Fail, Findings: []analyze.Finding{underOutage}})
	pages := t.TempDir()
	for name, r := range map[string]*Report{"busy": busyReport(), "probe": probe, "hostile": reportWithText(`"></script><img src=x onerror=alert(1)>`)} {
		if err := os.WriteFile(filepath.Join(pages, name+".html"), []byte(render(t, "html", r)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), node, "--test", "page/page.test.mjs")
	cmd.Env = append(os.Environ(), "PAGES="+pages, "CHROMIUM="+chromium)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
