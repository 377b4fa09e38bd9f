package link

import (
	"testing"

	"retrylint/analyze/attempt"
)

func TestWastedRetriesAreThoseThatCouldNotSucceed(t *testing.T) {
	want(t, "early, and refused", callOf(sent(0, waits(5)), sent(1, waits(5))).Wasted, 1)
	want(t, "early, and lucky", callOf(sent(0, waits(5)), sent(1)).Wasted, 0)
	want(t, "in time, and refused", callOf(sent(0, waits(5)), sent(6, waits(5))).Wasted, 0)
	want(t, "after a rejection", callOf(sent(0, rejected), sent(6, rejected)).Wasted, 1)
}

func TestAFirstWaitIsChosenOnlyAfterATransientFailureWithNoHint(t *testing.T) {
	poll := callOf(sent(0, fails), sent(1))
	want(t, "a retry", poll.ChoseFirstWait(), true)
	poll.Poll = true
	want(t, "a poll", poll.ChoseFirstWait(), false)
	want(t, "no retry", callOf(sent(0, fails)).ChoseFirstWait(), false)
	want(t, "a hint", callOf(sent(0, waits(1)), sent(2)).ChoseFirstWait(), false)
	want(t, "a rejection", callOf(sent(0, rejected), sent(2)).ChoseFirstWait(), false)
}

func TestOnlyACounterShowsAnSDKsOwnRetry(t *testing.T) {
	want(t, "counted", Retry{Next: sent(1, counted(1))}.BySDK(), true)
	want(t, "a first attempt", Retry{Next: sent(1, counted(0))}.BySDK(), false)
	want(t, "not trusted", Retry{Next: sent(1, func(a *attempt.Attempt) { a.Retries = 1 })}.BySDK(), false)
}

func TestAThinnedCallKeepsItsEndsAndItsFirstEarlyRetries(t *testing.T) {
	var attempts []*attempt.Attempt
	for i := range 6 * keptRetries {
		hint := 0.5
		if i >= 2*keptRetries && i < 4*keptRetries {
			hint = 5
		}
		attempts = append(attempts, sent(float64(i), waits(hint)))
	}
	call := callOf(attempts...)
	call.thin(attempt.DefaultTolerance)
	want(t, "retries", len(call.Retries), 3*keptRetries)
	want(t, "the first", call.Retries[0].Number, 2)
	want(t, "the first early one", call.Retries[keptRetries].Number, 2*keptRetries+2)
	want(t, "the last", call.Last(), attempts[len(attempts)-1])
}
