package link

import (
	"testing"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/timeline"
)

func TestOnlyCallsThatWentQuietAreCutShort(t *testing.T) {
	for hint, wantCut := range map[time.Duration]bool{time.Second: true, time.Hour: false} {
		linker := New(Options{Tolerance: func(*attempt.Attempt) time.Duration { return 0 }})
		failure := attempt.Attempt{Host: &attempt.Host{}, Place: &attempt.Place{}, Outcome: timeline.Answered, Sent: 1,
			Signal: &provider.Signal{Kind: provider.Throttled, Hint: provider.Hint{Source: provider.RetryAfterSeconds, Wait: hint}}}
		cut := 0
		for range openBudget * 3 / 4 {
			failure.Request++
			failure.Sent = failure.Sent.Add(time.Millisecond)
			failure.Issued, failure.Answered = failure.Sent, failure.Sent
			linker.Add(&failure)
			linker.Close(failure.Sent, func(incidents []*Incident) {
				for _, incident := range incidents {
					if cut++; !incident.CutShort || failure.Sent.Sub(incident.Readings[0][0].First.Deadline()) < leastPatience {
						t.Fatalf("closed too soon, or without saying so: %+v", incident)
					}
				}
			})
		}
		if cut > 0 != wantCut || cut != linker.CutShort() || wantCut && linker.load > openBudget {
			t.Errorf("hint %s: %d closed and %d counted, at a load of %d", hint, cut, linker.CutShort(), linker.load)
		}
	}
}
