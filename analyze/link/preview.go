package link

import (
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/timeline"
)

const (
	// recentWaits is how many of the latest waits can put a preview off.
	recentWaits = 64

	// A group is previewed once its waits are over, by when another worker's
	// retry would have explained an early request, or after maxSuspense.
	previewDelay = 300 * time.Millisecond
	maxSuspense  = 3 * time.Second
)

// watch schedules a preview of a group that has a new attempt.
func (l *Linker) watch(t *requestGroup, a *attempt.Attempt) {
	if !l.previews {
		return
	}
	if t.previewAt == 0 {
		l.changed = append(l.changed, t)
		t.previewBy = a.Answered.Add(maxSuspense)
	}
	settled := a.Answered
	for _, earlier := range t.attempts[max(len(t.attempts)-recentWaits, 0) : len(t.attempts)-1] {
		if a.Retries == 0 {
			settled = max(settled, earlier.Deadline())
		}
	}
	t.previewAt = min(settled.Add(previewDelay), t.previewBy)
}

// Preview returns the open calls that have changed and settled by now, given
// that the traffic goes as far as until. It affects no later linking.
func (l *Linker) Preview(now, until timeline.Instant) (calls []*Call) {
	if !l.previews {
		l.previews = true
		for _, t := range l.open {
			l.watch(t, t.attempts[len(t.attempts)-1])
		}
	}
	l.changed = slices.DeleteFunc(l.changed, func(t *requestGroup) bool {
		if t.previewAt > now {
			return false
		}
		if t.previewAt = 0; !t.closed && len(t.attempts) > 0 {
			calls = append(calls, l.link(t, until)...)
		}
		return true
	})
	return calls
}
