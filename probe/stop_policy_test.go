package probe

import (
	"testing"
	"time"

	"retrylint/analyze"
	"retrylint/probe/trial"
)

func TestStopPolicyStopsOnlyASettledRun(t *testing.T) {
	early := []analyze.Finding{{Rule: "early-retry", Level: analyze.Error, Confidence: analyze.Certain}}
	warning := []analyze.Finding{{Rule: "missing-jitter", Level: analyze.Warning, Confidence: analyze.Certain}}
	const s = time.Second
	for name, c := range map[string]struct {
		history  trial.History
		silence  time.Duration
		findings []analyze.Finding
		want     trial.StopReason
	}{
		"backing off":         {trial.History{Refusals: 4}, 9 * s, nil, trial.NotStopped},
		"gone quiet":          {trial.History{Refusals: 1, LastWait: 2 * s}, 13 * s, nil, trial.Quiet},
		"obeying a long hint": {trial.History{Refusals: 1, LastWait: 90 * s}, 6 * s, nil, trial.Quiet},
		"recovered":           {trial.History{Refusals: 1, LastWait: 2 * s, RecoveredAt: time.Unix(1002, 0)}, 10 * s, nil, trial.Quiet},
		"just recovered":      {trial.History{Refusals: 4, RecoveredAt: time.Unix(1008, 0)}, 11 * s, nil, trial.NotStopped},
		"at fault":            {trial.History{Refusals: 3}, 0, early, trial.NotStopped},
		"runaway":             {trial.History{Refusals: 12}, 0, early, trial.Settled},
		"many workers":        {trial.History{Refusals: 50}, 0, warning, trial.NotStopped},
		"pacing itself":       {trial.History{WindowsAwaited: 3}, 0, nil, trial.Settled},
	} {
		r := stopPolicy{probe: &Probe{FailOn: analyze.Error, Sift: func(f ...analyze.Finding) []analyze.Finding { return f }}}
		c.history.LastSetback = time.Unix(1000, 0)
		if got := r.call(trial.Moment{Now: c.history.LastSetback.Add(c.silence), History: c.history, Findings: c.findings}); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
