//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"

	"retrylint/bench/internal/workload"
)

// A verifier checks a command's output, so that a fast wrong answer fails.
type verifier func(output []byte, want workload.Expected) error

// exactFindings checks a JSON report both ways: nothing missed, no false error.
func exactFindings(output []byte, want workload.Expected) error {
	var report struct {
		Summary  struct{ Exchanges, Throttled int }
		Findings []struct{ Rule, Level string }
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return err
	}
	got := workload.Expected{Exchanges: report.Summary.Exchanges, Throttled: report.Summary.Throttled, Errors: map[string]int{}}
	for _, finding := range report.Findings {
		if finding.Level == "error" {
			got.Errors[finding.Rule]++
		}
	}
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("found %+v, want %+v", got, want)
	}
	return nil
}

// namesRules suits the formats that group findings.
func namesRules(output []byte, want workload.Expected) error {
	for rule := range want.Errors {
		if !bytes.Contains(output, []byte(rule)) {
			return fmt.Errorf("the report does not name %s", rule)
		}
	}
	return nil
}

// listsExchanges wants at least a line for each exchange.
func listsExchanges(output []byte, want workload.Expected) error {
	if lines := bytes.Count(output, []byte{'\n'}); lines < want.Exchanges {
		return fmt.Errorf("printed %d lines for %d exchanges", lines, want.Exchanges)
	}
	return nil
}
