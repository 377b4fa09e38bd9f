package link

import (
	"slices"

	"retrylint/analyze/attempt"
	"retrylint/timeline"
)

// watch schedules a preview of a group that has a new attempt.
func (l *Linker) watch(g *requestGroup, a *attempt.Attempt) {
	if !l.previews {
		return
	}
	if g.previewAt == 0 {
		l.changed = append(l.changed, g)
		g.previewBy = a.Answered.Add(maxSuspense)
	}
	settled := a.Answered
	for _, earlier := range g.attempts[max(len(g.attempts)-maxCandidates, 0) : len(g.attempts)-1] {
		if a.Retries == 0 {
			settled = max(settled, earlier.Deadline())
		}
	}
	g.previewAt = min(settled.Add(previewDelay), g.previewBy)
}

// Preview returns the open incidents that have changed and settled by now, the
// earliest first and within its allowance. It affects no later linking.
func (l *Linker) Preview(now timeline.Instant) (incidents []*Incident) {
	if !l.previews {
		l.previews = true
		for _, g := range l.open {
			if n := len(g.attempts); n > 0 {
				l.watch(g, g.attempts[n-1])
			}
		}
	}
	l.previewDebt = max(l.previewDebt-previewAllowance, 0)
	l.changed = slices.DeleteFunc(l.changed, func(g *requestGroup) bool {
		if g.closed || g.previewAt > now || l.previewDebt >= previewAllowance {
			return g.closed
		}
		g.previewAt, l.previewDebt = 0, l.previewDebt+len(g.attempts)
		incidents = append(incidents, l.incidents(g)...)
		return true
	})
	return incidents
}
