package analyze

import (
	"retrylint/analyze/attempt"
	"retrylint/analyze/link"
	"slices"
)

// A Comparison is one call that met a fault in a probe, set beside the run in
// which nothing went wrong.
type Comparison struct {
	// Call is filled in by Compare.
	*Call
	// Once says that the control sent the request once and went on, so that it is no poll.
	Once bool

	// GotThrough says that the last was let through, and Emptied that it had lost
	// its body by then.
	GotThrough, Emptied bool
	// Outlasted says that the throttle was still there after a fair wait.
	Outlasted bool

	// Failure says how the command failed after this call, if it works in the
	// control: "exit status 1". It and Lost are set only for a short throttle.
	Failure string
	// Lost says that the request succeeded in the control, and that here neither it
	// nor anything in its place did. CarriedOn says that the command was still
	// running then; otherwise it had exited 0.
	Lost, CarriedOn bool

	// FlatRuns is how many runs together showed no backoff, where the waits were
	// too short for one run to tell from noise.
	FlatRuns int
}

// Compare runs the rules that need a probe's comparison on a call's attempts, of
// which all but the last were refused.
func (a *Analyzer) Compare(attempts []*attempt.Attempt, c *Comparison) []Finding {
	first := attempts[0]
	tuning := a.tuning(first)
	call := &Call{Call: &link.Call{First: first, Attempts: len(attempts)}, Thresholds: tuning.Thresholds}
	for i, next := range attempts[1:] {
		call.Retries = append(call.Retries, link.Retry{After: attempts[i], Next: next, Number: i + 2, Link: link.Inferred})
		if attempts[i].Transient() {
			call.Transient++
		}
	}
	c.Call = call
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
			finding := a.judge.describe(charge{violation, rule, level, call})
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
