package link

import (
	"testing"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/timeline"
)

func TestARetryThatLostItsBodyFindsItsGroup(t *testing.T) {
	recorded, unrecorded := body(attempt.RecordedBody, 9), body(attempt.UnrecordedBody, 9)
	finds := func(next trait, earlier ...*attempt.Attempt) bool {
		return linkerOf(earlier...).find(sent(5, next)) != nil
	}
	empty := body(attempt.NoBody, 0)
	want(t, "sent empty", finds(empty, sent(0, fails, recorded)), true)
	want(t, "empty after an unknown body", finds(empty, sent(0, fails, unrecorded)), false)
	want(t, "empty after the call has ended", finds(empty, sent(0, fails, recorded), sent(1, recorded)), false)
	want(t, "not recorded", finds(unrecorded, sent(0, fails, recorded)), true)
	want(t, "recorded only now", finds(recorded, sent(0, fails, unrecorded)), true)
	want(t, "another size", finds(body(attempt.UnrecordedBody, 8), sent(0, fails, recorded)), false)
}

func TestALinkIsAGuessWhereAnInnocentReadingFitsAsWell(t *testing.T) {
	link := func(attempts ...*attempt.Attempt) Certainty {
		return closed(linkerOf(attempts...))[0][0].Readings[0][0].Retries[0].Link
	}
	recorded, unrecorded := body(attempt.RecordedBody, 9), body(attempt.UnrecordedBody, 9)
	want(t, "both bodies", link(sent(0, fails, recorded), sent(1, recorded)), Inferred)
	want(t, "the first body", link(sent(0, fails, recorded), sent(1, unrecorded)), Guessed)
	want(t, "the second body", link(sent(0, fails, unrecorded), sent(1, recorded)), Guessed)

	queued := func(alone, browser, busy bool, after float64) bool {
		next := sent(0.01 + after)
		next.SDK.Browser, next.Busy = browser, busy
		s := scorer{alone: alone, arrivals: arrived(sent(0, fails), next), progress: []progress{{}, {linked: true}}}
		return s.ties()[1].certainty == Guessed
	}
	want(t, "a browser's queue", queued(false, true, true, 0.001), true)
	want(t, "one client", queued(true, true, true, 0.001), false)
	want(t, "no browser", queued(false, false, true, 0.001), false)
	want(t, "nothing else in flight", queued(false, true, false, 0.001), false)
	want(t, "after a wait", queued(false, true, true, 0.1), false)
}

func TestAGapPutsOnlyAnInferredLinkInDoubt(t *testing.T) {
	doubted := func(retry *attempt.Attempt) bool {
		l := linkerOf(sent(0, fails), retry)
		l.options.MayHide = func(_, _ *attempt.Attempt) bool { return true }
		return closed(l)[0][0].Firm != nil
	}
	want(t, "inferred", doubted(sent(1)), true)
	want(t, "proven", doubted(sent(1, counted(1))), false)
}

func TestARenewalIsAPromptSuccessWithAnotherCredential(t *testing.T) {
	renewals := func(next *attempt.Attempt) int {
		l := linkerOf(sent(0, fails, signed(1)))
		l.noteRenewal(next)
		return int(l.open[0].renewals)
	}
	want(t, "renewed", renewals(sent(1, signed(2))), 1)
	want(t, "the same credential", renewals(sent(1, signed(1))), 0)
	want(t, "failed too", renewals(sent(1, fails, signed(2))), 0)
	want(t, "much later", renewals(sent(60, signed(2))), 0)
}

func TestCallsThatFailTogetherAreHandedOverTogether(t *testing.T) {
	batches := func(calls int, apart float64) int {
		l := linkerOf()
		for i := range 2 * calls {
			a := sent(float64(i%calls)*apart + float64(i/calls)*20)
			if a.Request = uint64(i % calls); i < calls {
				fails(a)
			}
			l.Add(a)
		}
		return len(closed(l))
	}
	want(t, "together", batches(3, 0.1), 1)
	want(t, "apart", batches(3, 5), 3)
	want(t, "too many to compare", batches(MaxTogether+1, 0.001), 2)
}

func TestAClosedGroupLeavesOnlyItsSuccessesBehind(t *testing.T) {
	retry := sent(1, body(attempt.RecordedBody, 9))
	l := linkerOf(sent(0, fails, body(attempt.RecordedBody, 9)), retry)
	closed(l)
	want(t, "entries", len(l.byKey)+len(l.byRequest)+len(l.byRoute)+len(l.cohorts)+l.load, 0)
	want(t, "successes", len(l.histories.lookup(retry.CallerAndRequest(), timeline.Forever)), 1)
}

func TestAGroupIsPreviewedOnceItsWaitIsOver(t *testing.T) {
	previewed := func(now float64, attempts ...*attempt.Attempt) int {
		return len(linkerOf(attempts...).Preview(at(now)))
	}
	want(t, "during the wait", previewed(1.5, sent(0, waits(2)), sent(1)), 0)
	want(t, "after it", previewed(2.5, sent(0, waits(2)), sent(1)), 1)
	want(t, "a marked retry", previewed(1.5, sent(0, waits(2)), sent(1, counted(1))), 1)
	want(t, "kept for a file", len(linkerOf(sent(0, fails)).changed), 0)

	l := linkerOf(sent(0, waits(2)), sent(1))
	l.Preview(at(1))
	closed(l)
	want(t, "after closing", len(l.Preview(at(1)))+len(l.changed), 0)

	l = linkerOf()
	for request := range uint64(2 * previewAllowance) {
		l.Add(sent(0, fails, func(a *attempt.Attempt) { a.Request = request }))
	}
	want(t, "a storm", len(l.Preview(at(5))), previewAllowance)
}

func TestAnEndlessCallIsHeldInBoundedMemory(t *testing.T) {
	l := linkerOf()
	for i := range longGroup + 10 {
		l.Add(sent(float64(i), fails))
	}
	want(t, "attempts held", len(l.open[0].attempts), 11)
	want(t, "attempts counted", closed(l)[0][0].Readings[0][0].Attempts, longGroup+10)
}

func TestAHugeCrowdIsHeldOnlyIfMarkersCanShowItsRetries(t *testing.T) {
	crowd := func(mark trait) (l *Linker, judged *Incident) {
		l = linkerOf()
		for i := range fullGroup {
			if _, ready := l.Add(sent(float64(i)/1e6, waits(60), takes(1), mark)); len(ready) > 0 {
				judged = ready[0]
			}
		}
		return l, judged
	}
	marked, _ := crowd(counted(0))
	want(t, "marked attempts held", len(marked.open[0].attempts), fullGroup)
	unmarked, judged := crowd(func(*attempt.Attempt) {})
	want(t, "unmarked attempts held", len(unmarked.open[0].attempts), 0)
	want(t, "calls noted", unmarked.CutShort(), fullGroup)
	want(t, "calls counted", len(judged.Readings[0]), fullGroup)
	want(t, "declared as a guess", judged.Ambiguous && judged.CutShort, true)
}

func TestOnlyAPollThatBreaksAWaitExcusesLaterRequests(t *testing.T) {
	calls := func(hint float64, round bool, last ...trait) int {
		arrivals := arrived(sent(0, waits(hint)), sent(1), sent(1.001, last...))
		ties := []tie{{parent: none}, {parent: 0, round: round}, {parent: none}}
		return len(callsOf(arrivals, ties, 2*time.Second, 0))
	}
	intoAWait := func(a *attempt.Attempt) { a.ActiveWait = a }
	want(t, "after a poll", calls(9, true, intoAWait), 1)
	want(t, "after a retry", calls(9, false, intoAWait), 2)
	want(t, "after a round within the tolerance", calls(2, true, intoAWait), 2)
	want(t, "a plain success", calls(9, false), 1)
}

func TestAdoptingKeepsTheTiesThatStand(t *testing.T) {
	ties := []tie{{parent: none}, {parent: none}, {parent: 0}, {parent: none}}
	adopt(ties, []tie{{parent: none}, {parent: none}, {parent: 1}, {parent: 0}})
	want(t, "parents", [2]int{ties[2].parent, ties[3].parent}, [2]int{0, none})
}
