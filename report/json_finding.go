package report

import (
	"iter"
	"time"

	"retrylint/analyze"
	"retrylint/timeline"
)

type jsonFinding struct {
	Rule       string     `json:"rule"`
	Level      string     `json:"level"`
	Confidence string     `json:"confidence"`
	Message    string     `json:"message"`
	Cause      string     `json:"cause,omitzero"`
	Fix        string     `json:"fix,omitzero"`
	Scenario   string     `json:"scenario,omitzero"`
	Method     string     `json:"method"`
	URL        string     `json:"url"`
	Host       string     `json:"host"`
	Path       string     `json:"path"`
	Caller     int        `json:"caller,omitzero"`
	SDK        string     `json:"sdk,omitzero"`
	Attempts   int        `json:"attempts"`
	Pooled     bool       `json:"pooled,omitzero"`
	OutOf      jsonOutOf  `json:"out_of,omitzero"`
	Location   jsonOrigin `json:"location,omitzero"`
	Code       jsonCode   `json:"code,omitzero"`
	Evidence   []jsonStep `json:"evidence"`
}

type jsonOutOf struct {
	Count int    `json:"count"`
	Unit  string `json:"unit"`
}

type jsonStep struct {
	Attempt   int        `json:"attempt,omitzero"`
	Request   string     `json:"request,omitzero"`
	Sent      time.Time  `json:"sent"`
	Received  time.Time  `json:"received,omitzero"`
	Status    int        `json:"status"`
	Throttled bool       `json:"throttled,omitzero"`
	Answer    string     `json:"answer,omitzero"`
	Hint      float64    `json:"hint_ms,omitzero"`
	Wait      float64    `json:"wait_ms,omitzero"`
	Early     float64    `json:"early_ms,omitzero"`
	AtFault   bool       `json:"at_fault,omitzero"`
	Location  jsonOrigin `json:"location,omitzero"`
}

type jsonOrigin struct {
	File           string `json:"file,omitzero"`
	Line           int    `json:"line,omitzero"`
	Packet         int    `json:"packet,omitzero"`
	ResponsePacket int    `json:"response_packet,omitzero"`
}

type jsonCode struct {
	File    string     `json:"file"`
	Line    int        `json:"line,omitzero"`
	Column  int        `json:"column,omitzero"`
	Callers []jsonCode `json:"callers,omitzero"`
	Test    string     `json:"test,omitzero"`
}

func jsonFindings(findings iter.Seq2[string, *analyze.Finding]) jsonArray[jsonFinding] {
	return func(yield func(jsonFinding) bool) {
		for scenario, f := range findings {
			if !yield(newJSONFinding(scenario, f)) {
				return
			}
		}
	}
}

func newJSONFinding(scenario string, f *analyze.Finding) jsonFinding {
	j := jsonFinding{
		Rule: f.Rule, Level: f.Level.String(), Confidence: f.Confidence.String(),
		Message: inert(f.Message), Cause: inert(f.Cause), Fix: inert(f.Fix), Scenario: inert(scenario),
		Method: inert(f.Endpoint.Method), URL: inert(f.URL), Host: inert(f.Endpoint.Host), Path: inert(f.Endpoint.Path),
		Caller: f.Caller, SDK: inert(f.SDK), Attempts: f.Attempts, Location: newJSONOrigin(f.Origin),
		Pooled: f.Pooled, OutOf: jsonOutOf{f.OutOf.Count, f.OutOf.Noun},
		Evidence: make([]jsonStep, len(f.Evidence)),
	}
	if f.Code != nil {
		j.Code = newJSONCode(f.Code)
	}
	for i, step := range f.Evidence {
		j.Evidence[i] = jsonStep{
			Attempt: step.Number, Request: inert(step.Request), Sent: timeOf(step.Sent), Received: timeOf(step.Received),
			Status: step.Status, Throttled: step.Throttled, Answer: inert(step.Answer),
			Hint: milliseconds(step.Hint), Wait: milliseconds(step.Wait), Early: milliseconds(step.Early),
			AtFault: step.AtFault, Location: newJSONOrigin(step.Origin),
		}
	}
	return j
}

func newJSONCode(code *timeline.CodeLocation) jsonCode {
	j := jsonCode{File: inert(codeFile(code)), Line: code.Line, Column: code.Column, Test: testOf(code)}
	for _, caller := range callersOf(code) {
		j.Callers = append(j.Callers, newJSONCode(&caller))
	}
	return j
}

func newJSONOrigin(origin timeline.Origin) jsonOrigin {
	return jsonOrigin{inert(origin.File), origin.Line, origin.Packet, origin.ResponsePacket}
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
