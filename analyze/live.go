package analyze

import (
	"cmp"
	"slices"
	"time"

	"retrylint/timeline"
)

const (
	// A thread is previewed once its waits are over, by when another worker's
	// retry would have explained an early request, or after maxSuspense.
	previewDelay = 300 * time.Millisecond
	maxSuspense  = 3 * time.Second
)

// live tracks what has yet to be shown while traffic is still arriving.
type live struct {
	// on is set by the first call of Provisional, so files pay nothing.
	on      bool
	changed []*thread
	// shown is how many of the judge's verdicts were looked at.
	shown int
}

func (l *live) watch(t *thread, attempt *Attempt) {
	if !l.on {
		return
	}
	if t.previewAt == 0 {
		l.changed = append(l.changed, t)
		t.previewBy = attempt.Answered.Add(maxSuspense)
	}
	settled := attempt.Answered
	for _, earlier := range t.attempts[max(len(t.attempts)-maxHerd, 0) : len(t.attempts)-1] {
		if attempt.Retries == 0 {
			settled = max(settled, earlier.Deadline())
		}
	}
	t.previewAt = min(settled.Add(previewDelay), t.previewBy)
}

// Now returns the latest time in the traffic so far.
func (a *Analyzer) Now() timeline.Instant { return a.now }

// Provisional returns the errors and warnings that have become clear since it
// was last called, given that the capture's clock has reached now. Later
// traffic may still excuse one, and the result of Finish is not affected.
func (a *Analyzer) Provisional(now timeline.Instant) []Finding {
	if !a.live.on {
		a.live.on = true
		for _, t := range a.threads.open {
			a.live.watch(t, t.attempts[len(t.attempts)-1])
		}
	}
	var findings []Finding
	for _, v := range a.judge.verdicts[a.live.shown:] {
		if !v.announced && v.Level > Note && v.Confidence > Possible {
			findings = append(findings, *v.Finding)
		}
	}
	a.live.shown = len(a.judge.verdicts)

	var calls []*Call
	a.live.changed = slices.DeleteFunc(a.live.changed, func(t *thread) bool {
		if t.previewAt > now {
			return false
		}
		if t.previewAt = 0; !t.closed && len(t.attempts) > 0 {
			calls = append(calls, a.link(t)...)
		}
		return true
	})
	a.prepare(calls)
	for _, call := range calls {
		a.judge.check(call, func(i int, level Level, fault *Fault) {
			subject := cmp.Or(fault.Trigger, call.First)
			if level > Note && fault.Confidence > Possible && subject.announced&(1<<i) == 0 && subject.blamed == nil {
				subject.announced |= 1 << i
				findings = append(findings, *a.judge.describe(a.judge.rules[i], level, call, fault))
			}
		})
	}
	return findings
}
