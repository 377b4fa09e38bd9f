package report

import (
	"bufio"
	"cmp"
	"iter"
	"math"
	"time"

	"encoding/json/jsontext"
	"encoding/json/v2"

	"retrylint/analyze"
	"retrylint/timeline"
)

// jsonVersion changes when a field goes away or changes its meaning.
const jsonVersion = 1

type jsonReport struct {
	jsonOverview
	Findings jsonArray[jsonFinding] `json:"findings"`
}

// jsonOverview is all of a report but its findings.
type jsonOverview struct {
	FormatVersion int               `json:"format_version"`
	ToolVersion   string            `json:"tool_version"`
	Inputs        []string          `json:"inputs"`
	Command       string            `json:"command,omitzero"`
	Scenario      string            `json:"scenario,omitzero"`
	Settings      string            `json:"settings,omitzero"`
	Summary       jsonSummary       `json:"summary"`
	Control       *jsonControl      `json:"control,omitzero"`
	Scenarios     []jsonScenario    `json:"scenarios,omitzero"`
	Coverage      []jsonSpot        `json:"coverage"`
	Interception  *jsonInterception `json:"interception,omitzero"`
	Notices       []string          `json:"notices"`
	Endpoints     []jsonEndpoint    `json:"endpoints"`
}

type jsonSummary struct {
	Status    analyze.Status `json:"status"`
	Verdict   string         `json:"verdict"`
	Unchecked string         `json:"unchecked,omitzero"`
	Failure   string         `json:"failure,omitzero"`
	Exchanges int            `json:"exchanges"`
	Throttled int            `json:"throttled"`
	Errors    int            `json:"errors"`
	Warnings  int            `json:"warnings"`
	Notes     int            `json:"notes"`
	Hidden    int            `json:"hidden"`
	Ignored   int            `json:"ignored"`
	Baselined int            `json:"baselined"`
	Start     time.Time      `json:"start,omitzero"`
	End       time.Time      `json:"end,omitzero"`
}

type jsonSpot struct {
	Kind     timeline.NoteKind `json:"kind"`
	Count    int               `json:"count"`
	Message  string            `json:"message"`
	Hosts    []string          `json:"hosts"`
	Advice   []string          `json:"advice"`
	Location jsonOrigin        `json:"location,omitzero"`
}

type jsonEndpoint struct {
	Method     string  `json:"method"`
	Host       string  `json:"host"`
	Path       string  `json:"path"`
	Calls      int     `json:"calls"`
	Throttles  int     `json:"throttles"`
	Retries    int     `json:"retries"`
	Wasted     int     `json:"wasted"`
	Findings   int     `json:"findings"`
	Policy     string  `json:"policy,omitzero"`
	Ambiguous  bool    `json:"ambiguous,omitzero"`
	RateBefore float64 `json:"rate_before,omitzero"`
	RateDuring float64 `json:"rate_during,omitzero"`
}

func writeJSON(out *bufio.Writer, v *view, _ Style) error {
	findings := v.findings()
	var unread error
	if v.Scorecard == nil {
		findings = func(yield func(string, *analyze.Finding) bool) {
			unread = analyze.EveryFinding(v.Result.Findings, func(f *analyze.Finding) bool { return yield("", f) })
		}
	}
	err := encodeIndented(out, jsonReport{v.overview(v.Result.Endpoints), jsonFindings(findings)})
	return cmp.Or(err, unread)
}

func encodeIndented[T any](out *bufio.Writer, document T) error {
	return json.MarshalEncode(jsontext.NewEncoder(out, jsontext.WithIndent("  ")), &document)
}

func (v *view) overview(endpoints []analyze.EndpointSummary) jsonOverview {
	o := jsonOverview{
		FormatVersion: jsonVersion,
		ToolVersion:   v.Version,
		Inputs:        inertAll(v.Inputs),
		Command:       inert(v.Command),
		Scenario:      inert(v.Scenario),
		Settings:      inert(v.Settings),
		Summary:       v.jsonSummary(),
		Notices:       v.notices(),
		Interception:  newJSONInterception(v.Interception),
	}
	if v.Scorecard != nil {
		o.Command, o.Control, o.Scenarios = inert(v.Scorecard.Command), v.jsonControl(), []jsonScenario{}
	}
	for _, s := range v.scenarios() {
		o.Scenarios = append(o.Scenarios, newJSONScenario(s))
	}
	for _, spot := range v.Result.Coverage {
		o.Coverage = append(o.Coverage, jsonSpot{spot.Kind, spot.Count, inert(spot.Message()), inertAll(spot.Hosts), adviceOn[spot.Kind], newJSONOrigin(spot.Origin)})
	}
	for _, e := range endpoints {
		o.Endpoints = append(o.Endpoints, jsonEndpoint{
			inert(e.Method), inert(e.Host), inert(e.Path), e.Calls, e.Throttles, e.Retries, e.Wasted, e.Findings, inert(e.Policy),
			e.Ambiguous, math.Round(100*e.Rates.Before) / 100, math.Round(100*e.Rates.During) / 100,
		})
	}
	return o
}

func (v *view) jsonSummary() jsonSummary {
	summary := v.Result.Summary
	return jsonSummary{
		Status: v.status(), Verdict: v.verdict(), Unchecked: inert(v.Unchecked), Failure: inert(v.Failure),
		Exchanges: summary.Exchanges, Throttled: summary.Throttled,
		Errors: v.levels[analyze.Error], Warnings: v.levels[analyze.Warning], Notes: v.levels[analyze.Note],
		Hidden: summary.Hidden, Ignored: v.Ignored, Baselined: v.Baselined,
		Start: timeOf(summary.Start), End: timeOf(summary.End),
	}
}

// timeOf keeps an unknown instant zero, so that its field is left out.
func timeOf(at timeline.Instant) time.Time {
	if at == 0 {
		return time.Time{}
	}
	return at.Time()
}

// A jsonArray is encoded an element at a time, and so is never held whole.
type jsonArray[T any] iter.Seq[T]

func (a jsonArray[T]) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for element := range a {
		if err := json.MarshalEncode(encoder, &element); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndArray)
}
