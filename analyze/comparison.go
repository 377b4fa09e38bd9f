package analyze

import (
	"retrylint/analyze/attempt"
	"retrylint/analyze/link"
	"slices"
)

// A Comparison is one call that met a short throttle in a probe, set beside the
// run in which nothing went wrong.
type Comparison struct {
	// Attempts are in order, and the first was throttled.
	Attempts []*attempt.Attempt
	// GotThrough says that the last was let through, and Emptied that it had lost
	// its body by then.
	GotThrough, Emptied bool
	// Outlasted says that the throttle was still there after a fair wait.
	Outlasted bool

	// Failure says how the command failed after this call, if it works in the
	// control: "exit status 1".
	Failure string
	// Lost says that the request succeeded in the control, and that here neither it
	// nor anything in its place did. CarriedOn says that the command was still
	// running then; otherwise it had exited 0.
	Lost, CarriedOn bool

	// Runs is how often the call was tried, since its waits were too short for one
	// run to tell from noise. FlatRuns is how many showed no backoff, if most did.
	Runs, FlatRuns int
}

// Retries pairs each attempt with the one before it.
func (c *Comparison) Retries() []link.Retry {
	var retries []link.Retry
	for i, next := range c.Attempts[1:] {
		retries = append(retries, link.Retry{After: c.Attempts[i], Next: next, Number: i + 2, Link: link.Inferred})
	}
	return retries
}

// Compare runs the rules that need a probe's comparison.
func (a *Analyzer) Compare(c *Comparison) []Finding {
	first := c.Attempts[0]
	tuning := a.tuning(first)
	call := &Call{Call: &link.Call{First: first, Retries: c.Retries(), Attempts: len(c.Attempts)}, Thresholds: tuning.Thresholds}
	var findings []Finding
	for _, rule := range a.judge.rules {
		level, chosen := tuning.Levels[rule.ID]
		if !chosen {
			level = rule.Level
		}
		if rule.Compare == nil || level == Off {
			continue
		}
		if violation := rule.Compare(c); violation != nil {
			finding := a.judge.describe(rule, level, call, violation)
			finding.Caller = a.judge.label(first.Caller)
			findings = append(findings, *finding)
		}
	}
	return findings
}

// Add takes in findings that were made after the analysis.
func (r *Result) Add(findings ...Finding) {
	r.Findings = append(r.Findings, findings...)
	for _, finding := range findings {
		if i := slices.IndexFunc(r.Endpoints, func(e EndpointSummary) bool { return e.Endpoint == finding.Endpoint }); i >= 0 {
			r.Endpoints[i].Findings++
		}
	}
}
