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

	open := a.linker.Preview(now)
	var charges []charge
	for _, in := range a.prepare(open, a.honoured.copyOf(open)) {
		charges = append(charges, a.judge.weigh(in)...)
	}
	for _, c := range append(charges, a.weighLoops(a.loops.Preview())...) {
		if c.level > Note && c.Confidence > Possible && a.judge.announce(c) {
			findings = append(findings, *a.judge.describe(c.rule, c.level, c.call, c.Violation))
		}
	}
	return findings
}

// An announcement is a fault that was shown live, by its rule and the attempt
// that began its call or its wait.
type announcement struct {
	rule    *Rule
	subject *attempt.Attempt
}

func announcementOf(c charge) announcement {
	return announcement{c.rule, cmp.Or(c.Trigger, c.call.First)}
}

// announce reports whether a fault is new to the user, and notes that it no longer is.
func (j *judge) announce(c charge) bool {
	key := announcementOf(c)
	_, known := j.announced[key]
	j.announced[key] = link.Expiry(c.call.Last())
	return !known && j.blamed[key.subject] == nil
}
