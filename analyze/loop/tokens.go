package loop

import (
	"net/http"
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/timeline"
)

const (
	// fewestRefusals is one more than Google's auth libraries send by design.
	fewestRefusals = 4
	// slowestRound is longer than any loop waits, and shorter than any token lives.
	slowestRound = time.Minute
	// maxSignIns bounds the token requests that are remembered.
	maxSignIns = 4 * maxKept
)

// tokens follows 401s and the token requests between them.
type tokens struct {
	// refused is by request alone, since an opaque token names a new caller each time.
	refused episodes
	// refreshes is by caller and request.
	refreshes episodes
	// signIns is when tokens were granted while some request stood refused, in order.
	signIns []timeline.Instant
	// expiry is the latest credential to be refused.
	expiry expiry
}

// An expiry is the 401s that one credential met in a row.
type expiry struct {
	credential uint64
	refusals   int
	at         timeline.Instant
}

func (t *tokens) add(next *attempt.Attempt) {
	switch {
	case next.Grant != provider.NoGrant:
		t.addGrant(next)
	case next.Status == http.StatusUnauthorized && !next.IsItem:
		if next.Credential != t.expiry.credential || next.Answered.Sub(t.expiry.at) > expiryMemory {
			t.expiry = expiry{credential: next.Credential}
		}
		t.expiry.refusals++
		t.expiry.at = next.Answered
		t.refused.addTrouble(next.Request, next)
	case len(t.refused.open) > 0 && next.Succeeded():
		t.refused.addRelief(next.Request, next)
	}
}

func (t *tokens) addGrant(next *attempt.Attempt) {
	if len(t.refused.open) > 0 && next.Succeeded() {
		if len(t.signIns) == maxSignIns {
			// The oldest belong to the rounds that are kept, so the middle goes.
			t.signIns = slices.Delete(t.signIns, maxSignIns/2, maxSignIns*3/4)
		}
		place, _ := slices.BinarySearch(t.signIns, next.Answered)
		t.signIns = slices.Insert(t.signIns, place, next.Answered)
	}
	t.addRefresh(next)
}

func (t *tokens) close(now timeline.Instant) []*Loop {
	loops := append(t.refused.close(now, t.rounds), t.refreshes.close(now, bursts)...)
	if len(t.refused.open) == 0 {
		t.signIns = nil
	}
	return loops
}

func (t *tokens) preview() []*Loop {
	return append(t.refused.preview(t.rounds), t.refreshes.preview(bursts)...)
}

// rounds finds the streaks of 401s in which each follows a refresh.
func (t *tokens) rounds(e *episode) (loops []*Loop) {
	if len(e.attempts) < fewestRefusals {
		return nil
	}
	var streak []*attempt.Attempt
	refusals, inRounds := 0, 0
	endStreak := func() {
		if len(streak) >= fewestRefusals {
			loops = append(loops, e.newLoop(TokenRounds, streak))
		}
		streak = nil
	}
	for _, next := range e.inOrder() {
		if next.Succeeded() {
			endStreak()
			continue
		}
		if n := len(streak); n > 0 && next.Issued < streak[n-1].Answered {
			continue // It belongs to the same round, from another worker.
		} else if n > 0 && t.followsRefresh(streak[n-1], next) {
			inRounds++
		} else {
			endStreak()
		}
		streak = append(streak, next)
		refusals++
	}
	endStreak()
	for _, loop := range loops {
		// Many users who each refresh once can line up by chance.
		loop.Ambiguous = 3*inRounds < 2*refusals
	}
	return loops
}

func (t *tokens) followsRefresh(refused, next *attempt.Attempt) bool {
	// A sanitised HAR shows no credential. If others to the host do, a 401
	// without one is only a challenge, as a container registry sends.
	hidden := next.Credential == 0 && refused.Credential == 0 && !next.Host.SawCredential
	renewed := next.Credential != 0 && next.Credential != refused.Credential
	if !hidden && !renewed || next.Issued.Sub(refused.Answered) > slowestRound {
		return false
	}
	// A new JWT for the same subject shows a refresh, whatever its path or host.
	if renewed && next.Caller == refused.Caller && next.Issued.Sub(refused.Answered) <= expiryMemory {
		return true
	}
	place, _ := slices.BinarySearch(t.signIns, refused.Answered)
	return place < len(t.signIns) && t.signIns[place] <= next.Issued.Add(attempt.ClockGrain)
}
