package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
	"retrylint/timeline"
)

func TestAnnotationsFitAStepAndTheSummaryHasTheRest(t *testing.T) {
	const faults = 140
	r := stormReport(faults, faults)
	for i := range r.Result.Findings {
		r.Result.Findings[i].Level = analyze.Level(i%3) + analyze.Note
	}
	r.Unchecked, r.Notices = "Some was encrypted.", strings.Fields("a b c d e f g h i j k l")
	r.Scorecard = &scorecard.Scorecard{Scenarios: make([]scorecard.Scenario, 14)}
	r.Scorecard.Scenarios[0] = scorecard.Scenario{Name: "outage", Result: scorecard.Fail, Findings: r.Result.Findings}
	r.Result.Coverage = make([]timeline.BlindSpot, 12)

	annotations := render(t, "github", r)
	for _, command := range []string{"::error ", "::warning ", "::notice "} {
		if n := strings.Count(annotations, command); n != annotationsPerLevel {
			t.Errorf("%d of %s", n, command)
		}
	}
	shown := strings.Count(annotations, "title=retrylint early-retry")
	for _, want := range []string{"Some was encrypted.", "14 scenarios", fmt.Sprint(faults-shown, " more faults")} {
		if !strings.Contains(annotations, want) {
			t.Errorf("no %q in:\n%s", want, annotations)
		}
	}
	summary := render(t, "markdown", r)
	for i := range faults {
		if !strings.Contains(summary, fmt.Sprintf("/v1/thing%d\n", i)) && !strings.Contains(summary, fmt.Sprintf("/v1/thing%d |", i)) {
			t.Errorf("the summary lacks fault %d", i)
		}
	}
}

func TestJobSummaryStaysUnderGitHubsLimit(t *testing.T) {
	if summary := render(t, "markdown", stormReport(20_000, 20_000)); len(summary) > 1<<20 || !strings.Contains(summary, "Left out: ") {
		t.Errorf("%d bytes, ending %q", len(summary), summary[len(summary)-2000:])
	}
}

func TestJobSummaryCountsTheEndpointsThatItLeavesOut(t *testing.T) {
	r := reportOf()
	r.Result.Endpoints = slices.Repeat([]analyze.EndpointSummary{{Throttles: 1}}, maxTableEndpoints+2)
	if summary := render(t, "markdown", r); !strings.Contains(summary, "and 2 more endpoints") {
		t.Error(summary)
	}
}
