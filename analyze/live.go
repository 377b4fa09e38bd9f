package analyze

import (
	"cmp"

	"retrylint/analyze/link"
	"retrylint/timeline"
)

// Now returns the latest time in the traffic so far.
func (a *Analyzer) Now() timeline.Instant { return a.now }

// Provisional returns the errors and warnings that have become clear since it
// was last called, given that the capture's clock has reached now. Later
// traffic may still excuse one, and the result of Finish is not affected.
func (a *Analyzer) Provisional(now timeline.Instant) []Finding {
	findings := a.judge.live.takeFiled()
	open := a.linker.Preview(now)
	var charges []charge
	for _, in := range a.prepare(open, a.honoured.copyOf(open)) {
		charges = append(charges, a.judge.weigh(in)...)
	}
	for _, c := range append(charges, a.weighLoops(a.loops.Preview())...) {
		if c.isNews() && a.judge.announce(c) {
			findings = append(findings, *a.judge.describe(c))
		}
	}
	return findings
}

// live makes sure that Provisional gives each finding once.
type live struct {
	// announced holds the faults of open calls that it gave, and how long each may stay open.
	announced map[announcement]timeline.Instant
	// unshown are the kinds with findings that were filed before it could give them.
	unshown []*kind
}

// An announcement is a fault that was shown live, by its rule and the attempt
// that began its call or its wait.
type announcement struct {
	rule    *Rule
	subject uint64
}

func announcementOf(c charge) announcement {
	return announcement{c.rule, idOf(cmp.Or(c.Trigger, c.call.First))}
}

func (c charge) isNews() bool { return c.level > Note && c.Confidence > Possible }

// announce reports whether a fault is new to the user, and notes that it no longer is.
func (j *judge) announce(c charge) bool {
	key := announcementOf(c)
	_, known := j.live.announced[key]
	_, blamed := j.blamed[key.subject]
	j.live.announced[key] = link.Expiry(c.call.Last()).Add(link.CallLifetime)
	return !known && (c.Trigger == nil || !blamed)
}

func (l *live) filed(c charge, k *kind) {
	key := announcementOf(c)
	if _, known := l.announced[key]; known {
		delete(l.announced, key)
	} else if c.isNews() {
		if k.unshown++; k.unshown == 1 {
			l.unshown = append(l.unshown, k)
		}
	}
}

// takeFiled lets the first finding of each kind stand for its new ones.
func (l *live) takeFiled() (findings []Finding) {
	for _, k := range l.unshown {
		standIn := *k.first
		standIn.rest, k.unshown = &rest{count: k.unshown - 1}, 0
		findings = append(findings, standIn)
	}
	l.unshown = nil
	return findings
}
