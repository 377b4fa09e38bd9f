package link

import (
	"testing"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/timeline"
)

func TestEarlierQueriesCountOnlyAtAPollsBeat(t *testing.T) {
	rounds := func(target string, effect provider.Effect, times ...float64) int {
		var h histories
		round := func(n int) *attempt.Attempt {
			return sent(times[n], with(effect), func(a *attempt.Attempt) { a.Target, a.Request = target, uint64(n+1) })
		}
		for n := range len(times) - 1 {
			h.add(round(n))
		}
		return len(h.before(round(len(times) - 1)))
	}
	want(t, "a cursor", rounds("/a?since=1", provider.Reads, 0, 1, 2, 3), 3)
	want(t, "a first gap that strays", rounds("/a?since=1", provider.Reads, 0.5, 1, 2, 3), 0)
	want(t, "a second gap that strays", rounds("/a?since=1", provider.Reads, 0, 1, 2.5, 3.5), 0)
	want(t, "offsets", rounds("/a?offset=1", provider.Reads, 0, 1, 2, 3), 0)
	want(t, "writes", rounds("/a?since=1", provider.Writes, 0, 1, 2, 3), 0)
	want(t, "no query", rounds("/a", provider.Reads, 0, 1, 2, 3), 0)
}

func TestARequestThatRepeatsOutlastsThoseThatDoNot(t *testing.T) {
	var h histories
	remember := func(n uint64, seconds float64) { h.record(1+n*historyBuckets, mark{start: at(seconds)}) }
	remember(0, 0)
	remember(0, 1)
	for n := range uint64(5) {
		remember(n+1, 2+float64(n))
	}
	want(t, "soon after", len(h.lookup(1, timeline.Forever)), 2)
	remember(7, 1000)
	remember(8, 1001)
	want(t, "long after", len(h.lookup(1, timeline.Forever)), 0)

	remember(8, 1002)
	want(t, "in a ring that was another's", len(h.lookup(1+8*historyBuckets, timeline.Forever)), 2)
	want(t, "rings", len(h.rings), 1)

	h.rings = make([]*ring, maxHistories)
	remember(7, 1003)
	want(t, "with no room left", len(h.lookup(1+7*historyBuckets, timeline.Forever)), 1)
}

func TestASecondSenderIsLessLikelyForARequestWithABody(t *testing.T) {
	odds := func(a *attempt.Attempt) float64 {
		var h histories
		return h.sendersOf(&requestGroup{attempts: []*attempt.Attempt{a}}).odds
	}
	want(t, "less likely", odds(sent(0, body(attempt.RecordedBody, 9))) < odds(sent(0)), true)
}

func TestAMarkedRetryStartsWhenItIsSent(t *testing.T) {
	openedAhead := func(a *attempt.Attempt) { a.Issued = at(0) }
	want(t, "marked", markOf(sent(1, openedAhead, counted(1))).start, at(1))
	want(t, "unmarked", markOf(sent(1, openedAhead)).start, at(0))
}

func TestARequestsOwnRepeatsOutrankThoseOfItsPath(t *testing.T) {
	var h histories
	round := func(seconds float64, request uint64) *attempt.Attempt {
		return sent(seconds, func(a *attempt.Attempt) { a.Target, a.Request = "/a?since=1", request })
	}
	for _, a := range []*attempt.Attempt{round(0, 1), round(1, 2), round(2, 2)} {
		h.add(a)
	}
	want(t, "successes", len(h.before(round(3, 2))), 2)
}
