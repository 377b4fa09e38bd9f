package report

import (
	"regexp"
	"strings"
	"testing"

	"retrylint/analyze"
)

func TestTableFitsItsWidth(t *testing.T) {
	r := fullReport()
	long := analyze.Endpoint{Method: "GET", Host: "api.test", Path: strings.Repeat("/日本語/long", 30)}
	r.Result.Findings[0].Endpoint, r.Result.Endpoints[0].Endpoint, r.Result.Endpoints[0].Calls = long, long, 12345678
	r.Result.Findings[0].Evidence[0].Answer = strings.Repeat("long ", 30)
	for _, width := range []int{60, 80, 100} {
		for _, r := range []*Report{r, probeReport()} {
			var out strings.Builder
			if err := Write(&out, "table", r, Style{Width: width}); err != nil {
				t.Fatal(err)
			}
			for line := range strings.SplitSeq(out.String(), "\n") {
				if columnsOf(line) > width {
					t.Errorf("wider than %d: %s", width, line)
				}
			}
		}
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	for _, r := range []*Report{fullReport(), probeReport()} {
		var coloured strings.Builder
		if err := Write(&coloured, "table", r, Style{Color: true}); err != nil {
			t.Fatal(err)
		}
		stripped := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured.String(), "")
		if stripped == coloured.String() || stripped != render(t, "table", r) {
			t.Errorf("got:\n%s", &coloured)
		}
	}
}

func TestOneFaultIsOneBlock(t *testing.T) {
	got := render(t, "table", stormReport(1000, 1))
	if strings.Count(got, "Retried after") != 1 || !strings.Contains(got, "1000 calls") {
		t.Errorf("got:\n%s", got)
	}
}

func TestLongEvidenceKeepsTheFaultAndTheEnd(t *testing.T) {
	for fault := range 40 {
		steps := make([]analyze.Step, 40)
		for i := range steps {
			steps[i] = analyze.Step{Number: i + 1, AtFault: i == fault}
		}
		kept, faults := tellingSteps(steps, maxSteps), 0
		for _, step := range kept {
			if step.AtFault {
				faults++
			}
		}
		if len(kept) != maxSteps || faults != 1 || kept[maxSteps-1].Number != 40 {
			t.Errorf("fault at %d: kept %+v", fault, kept)
		}
	}
}

func TestRequestsOfOtherCallsDropOnlyTheFindingsOwnHost(t *testing.T) {
	for request, want := range map[string]string{
		"GET https://api.test/a?b=c":   "GET /a?b=c",
		"GET https://api.test.other/a": "GET https://api.test.other/a",
	} {
		if got := withoutHost(request, "api.test"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOneCauseAtManyEndpointsReadsAsOneFault(t *testing.T) {
	r := &Report{Result: &analyze.Result{Endpoints: []analyze.EndpointSummary{{Throttles: 9, Calls: 77, Ambiguous: true}}}}
	for i := range 6 {
		f := sampleFinding()
		f.Endpoint.Path, f.OutOf = "/"+string(rune('a'+i%5)), analyze.Denominator{Count: 10 + i%5, Noun: "throttled call"}
		r.Result.Findings = append(r.Result.Findings, f)
	}
	var out strings.Builder
	if err := Write(&out, "table", r, Style{Width: 120}); err != nil {
		t.Fatal(err)
	}
	table := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{"Seen in 6 of 60 throttled calls; one is shown.", "/d and 1 more endpoint.", "Found 1 error (6 findings).", "? 9 ? ?"} {
		if !strings.Contains(table, want) {
			t.Errorf("the table lacks %q:\n%s", want, &out)
		}
	}
}
