package link

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/timeline"
)

func TestAFailureWaitsForAsLongAsItsKindAllows(t *testing.T) {
	for kind, lifetime := range map[provider.Kind]time.Duration{
		provider.Rejected: plainErrorLifetime, provider.NotYet: plainErrorLifetime, provider.ServerError: CallLifetime,
	} {
		a := sent(0, answer(http.StatusConflict, kind))
		want(t, "lifetime", Expiry(a).Sub(a.Answered), lifetime)
	}
}

func TestOnlyALaterRequestCanAnswerAFailure(t *testing.T) {
	want(t, "a retry", linkerOf(sent(0, fails), sent(1)).open[0].pending, 0)
	want(t, "under way", linkerOf(sent(0, fails), sent(0.002)).open[0].pending, 1)
}

func TestAMalformedHintOnASuccessIsJudged(t *testing.T) {
	_, ready := linkerOf().Add(sent(0, func(a *attempt.Attempt) { a.Signal.BadRetryAfter = "soon" }))
	want(t, "incidents", len(ready), 1)
}

func TestOnlyAReadThatLostARaceIsExcused(t *testing.T) {
	excused := func(rival, slow *attempt.Attempt) bool {
		excuseHedges([]*attempt.Attempt{rival, slow})
		return slow.Outcome == timeline.Cancelled
	}
	want(t, "a hedge", excused(sent(1.2), sent(1, dropped, takes(0.3))), true)
	want(t, "an earlier success", excused(sent(0), sent(1, dropped, takes(0.3))), false)
	want(t, "a retry", excused(sent(2), sent(1, dropped, takes(0.3))), false)
	want(t, "a write", excused(sent(1.2), sent(1, dropped, takes(0.3), with(provider.Writes))), false)
}

func TestALongGroupIsEmptiedOnceItSpansItsWaits(t *testing.T) {
	overgrown := func(attempts int, hint time.Duration) bool {
		g := requestGroup{attempts: append(slices.Repeat([]*attempt.Attempt{sent(0)}, attempts-1), sent(60)), longestHint: hint}
		return g.overgrown()
	}
	want(t, "short waits", overgrown(longGroup, time.Second), true)
	want(t, "long waits", overgrown(longGroup, time.Minute), false)
	want(t, "full", overgrown(fullGroup, time.Minute), true)
}

func TestAnEmptiedGroupCarriesOnlySureCallsThatMayGoOn(t *testing.T) {
	failing := func() [][]*Call { return [][]*Call{{callOf(sent(1000, fails))}} }
	for name, c := range map[string]struct {
		Incident
		carried int
	}{
		"failing":   {Incident{Readings: failing()}, 1},
		"ambiguous": {Incident{Readings: failing(), Ambiguous: true}, 0},
		"doubted":   {Incident{Readings: failing(), Firm: failing()[0]}, 0},
		"succeeded": {Incident{Readings: [][]*Call{{callOf(sent(999, fails), sent(1000))}}}, 0},
		"expired":   {Incident{Readings: [][]*Call{{callOf(sent(0, fails))}}}, 0},
	} {
		g := requestGroup{attempts: append(slices.Repeat([]*attempt.Attempt{sent(0, fails)}, historyLength), sent(1))}
		g.shed([]*Incident{&c.Incident}, 0, at(1001))
		want(t, name, len(g.carried), c.carried)
		want(t, name+", successes remembered", len(g.history), 1)
		if c.carried == 0 {
			want(t, name+", incidents left", len(linkerOf().incidents(&g)), 0)
		}
	}
}

func TestAGroupIsIdleOnceARetryLooksUnlikely(t *testing.T) {
	idleFrom := func(attempts ...*attempt.Attempt) time.Duration {
		return linkerOf(attempts...).open[0].idleFrom().Sub(at(0)).Round(time.Second)
	}
	want(t, "a lone failure", idleFrom(sent(0, fails)), promptSlack+leastPatience)
	want(t, "waited, and got through", idleFrom(sent(0, waits(3)), sent(4)), 4*time.Second)
	want(t, "got through early", idleFrom(sent(0, waits(3)), sent(1)), 6*time.Second)
	want(t, "got through at last", idleFrom(sent(0, fails), sent(1, fails), sent(2)), time.Second+promptSlack)
	want(t, "failed again", idleFrom(sent(0, fails), sent(1, fails)), 5*time.Second+promptSlack)
}
