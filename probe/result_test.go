package probe

import (
	"testing"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
	"retrylint/proxy/fault"
)

func TestDatesAreBlamedOnlyIfSecondsAreObeyed(t *testing.T) {
	early := []analyze.Finding{{Rule: "early-retry"}}
	for name, c := range map[string]struct {
		underSeconds, underDate []analyze.Finding
		want                    int
	}{
		"obeys both":    {nil, nil, 0},
		"obeys seconds": {nil, early, 1},
		"obeys neither": {early, early, 0},
	} {
		var result Result
		result.add(scorecard.Scenario{Name: fault.Default, Result: scorecard.Pass, Findings: c.underSeconds})
		result.add(scorecard.Scenario{Name: fault.AsDate, Findings: c.underDate})
		if result.compareHintForms(); len(result.Scorecard.Notes) != c.want {
			t.Errorf("%s: got the notes %q", name, result.Scorecard.Notes)
		}
	}
}
