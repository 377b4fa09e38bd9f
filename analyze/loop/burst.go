package loop

import (
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
)

const (
	// fewestInBurst allows for two tabs or processes that share a token.
	fewestInBurst = 3
	// expiryMemory is how soon after its 401 a token request is a refresh.
	expiryMemory = 5 * time.Second
	// burstSpread is how far apart the refreshes of one expiry come, if the
	// server is too quick for them to overlap.
	burstSpread = 100 * time.Millisecond
)

// addRefresh keeps a token request that renews a token. Workers that each sign
// in as they start renew nothing.
func (t *tokens) addRefresh(next *attempt.Attempt) {
	expired := t.expiry.refusals > 0 && next.Issued.Sub(t.expiry.at).Abs() <= expiryMemory
	if next.Grant != provider.Refresh && !expired {
		return
	}
	key := next.CallerAndRequest()
	t.refreshes.addTrouble(key, next)
	if e := t.refreshes.byKey[key]; e != nil && expired && e.unkept == 0 {
		e.refusalsBefore(e.attempts[len(e.attempts)-1], t.expiry.refusals)
	}
}

func (e *episode) refusalsBefore(refresh *attempt.Attempt, refusals int) {
	if e.refusals == nil {
		e.refusals = map[*attempt.Attempt]int{}
	}
	e.refusals[refresh] = refusals
}

// bursts finds the refreshes that were under way together.
func bursts(e *episode) (loops []*Loop) {
	refreshes := e.inOrder()
	for from, to := 0, 1; from < len(refreshes); from, to = to, to+1 {
		for ; to < len(refreshes); to++ {
			previous, next := refreshes[to-1], refreshes[to]
			overlaps := next.Issued < refreshes[from].Answered.Add(-attempt.ClockGrain)
			// One for each 401 of the old token; a retry of a failed refresh is not.
			follows := to-from < e.refusals[next] && e.refusals[next] >= fewestInBurst && !previous.Transient() &&
				next.Issued.Sub(previous.Issued) <= burstSpread
			if !overlaps && !follows {
				break
			}
		}
		if to-from >= fewestInBurst {
			loop := e.newLoop(TokenBurst, refreshes[from:to])
			loop.Ambiguous = loop.First.Body == attempt.UnrecordedBody
			loops = append(loops, loop)
		}
	}
	return loops
}
