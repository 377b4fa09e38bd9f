package analyze

import (
	"cmp"

	"retrylint/analyze/attempt"
	"retrylint/analyze/link"
	"retrylint/timeline"
)

// Now returns the latest time in the traffic so far.
func (a *Analyzer) Now() timeline.Instant { return a.now }

// Provisional returns the errors and warnings that have become clear since it
// was last called, given that the capture's clock has reached now. Later
// traffic may still excuse one, and the result of Finish is not affected.
func (a *Analyzer) Provisional(now timeline.Instant) []Finding {
	var findings []Finding
	for _, v := range a.judge.verdicts[a.shown:] {
		if !v.announced && v.Level > Note && v.Confidence > Possible {
			findings = append(findings, *v.Finding)
		}
	}
	a.shown = len(a.judge.verdicts)

	calls := a.linker.Preview(now, a.now)
	for _, call := range a.prepare(calls, a.honoured.copyFor(calls)) {
		a.judge.check(call, func(rule *Rule, level Level, violation *Violation) {
			if level > Note && violation.Confidence > Possible && a.judge.announce(rule, call, violation) {
				findings = append(findings, *a.judge.describe(rule, level, call, violation))
			}
		})
	}
	return findings
}

// An announcement is a fault that was shown live, by its rule and the attempt
// that began its call or its wait.
type announcement struct {
	rule    *Rule
	subject *attempt.Attempt
}

func announcementOf(rule *Rule, call *Call, violation *Violation) announcement {
	return announcement{rule, cmp.Or(violation.Trigger, call.First)}
}

// announce reports whether a fault is new to the user, and notes that it no longer is.
func (j *judge) announce(rule *Rule, call *Call, violation *Violation) bool {
	key := announcementOf(rule, call, violation)
	_, known := j.announced[key]
	j.announced[key] = link.Expiry(call.Last())
	return !known && j.blamed[key.subject] == nil
}
