package link

import (
	"net/http"
	"testing"

	"retrylint/analyze/attempt"
	"retrylint/provider"
)

func TestWhatMayFollowAFailure(t *testing.T) {
	follows := func(earlier, later *attempt.Attempt) bool {
		both := arrived(earlier, later)
		return both[1].mayFollow(&both[0])
	}
	unauthorized := answer(http.StatusUnauthorized, provider.Rejected)
	afterSignIn := func(a *attempt.Attempt) { a.LastSignedIn = at(0.5) }
	want(t, "a retry", follows(sent(0, fails), sent(1, afterSignIn)), true)
	want(t, "under way", follows(sent(0, fails), sent(0.005)), false)
	want(t, "a challenge that was answered", follows(sent(0, unauthorized), sent(1, afterSignIn)), false)
	want(t, "a credential that was refused", follows(sent(0, unauthorized, signed(1)), sent(1, afterSignIn)), true)
	want(t, "a lost answer is no success", arrived(sent(0, lost))[0].succeeded(), false)
}

func TestARunStartsOverAfterALongRest(t *testing.T) {
	runs := func(attempts ...*attempt.Attempt) int {
		arrivals := arrived(attempts...)
		numberRuns(arrivals)
		return arrivals[len(arrivals)-1].run + 1
	}
	want(t, "a rest between quick retries", runs(sent(0, fails), sent(1, fails), sent(60, fails), sent(61, fails)), 2)
	want(t, "a counter that soon restarts", runs(sent(0, fails), sent(1, fails, counted(1)), sent(60, fails), sent(61, fails, counted(1))), 1)
	want(t, "a counter that restarts much later", runs(sent(0, fails), sent(1, fails, counted(1)), sent(200, fails)), 2)
}

func TestLongPollsAreHeldReadsThatTimeOut(t *testing.T) {
	want(t, "a read", isLongPoll(sent(0, dropped, takes(30))), true)
	want(t, "a query by POST", isLongPoll(sent(0, dropped, takes(30), with(provider.Opaque))), true)
	want(t, "a slow error", isLongPoll(sent(0, fails, takes(30))), false)
}

func TestHealthChecksAreKnownByPathAndEffect(t *testing.T) {
	for _, c := range []struct {
		path   string
		effect provider.Effect
		is     bool
	}{
		{"/status", provider.Reads, true},
		{"/status", provider.Writes, false},
		{"/orders/status", provider.Reads, false},
		{"/grpc.health.v1.Health/Check", provider.Opaque, true},
		{"/health/check", provider.Writes, false},
		{"/healthz", provider.Writes, false},
	} {
		a := sent(0, with(c.effect))
		a.Place.Path = c.path
		want(t, c.path, isHealthCheck(a), c.is)
	}
}

func TestMarkersPickTheMostInnocentFailure(t *testing.T) {
	parent := func(attempts ...*attempt.Attempt) int {
		arrivals := arrived(attempts...)
		proveByMarkers(arrivals, attempt.DefaultTolerance)
		return arrivals[len(arrivals)-1].proven
	}
	want(t, "the wait that ended first", parent(sent(0, waits(1)), sent(0.5, waits(1)), sent(2, counted(1))), 0)
	want(t, "not one long given up", parent(sent(0, waits(1)), sent(300, waits(1)), sent(302, counted(1))), 1)
	want(t, "unless the other still waits", parent(sent(0, waits(1)), sent(300, waits(9)), sent(302, counted(1))), 0)
	want(t, "not one that is unanswered", parent(sent(0, fails, takes(5)), sent(2, counted(1))), none)
}

func TestWorkersObeyIfEachFirstWaitHasItsRetry(t *testing.T) {
	obey := func(attempts ...*attempt.Attempt) bool { return allObey(arrived(attempts...), 0.05) }
	want(t, "both come back", obey(sent(0, waits(2)), sent(0.5, waits(2)), sent(2.1), sent(9)), true)
	want(t, "one is lucky, and the other prompt", obey(sent(0, waits(2)), sent(0.5), sent(2.1)), true)
	want(t, "one is lucky, and the other late", obey(sent(0, waits(2)), sent(0.5), sent(9)), false)
	want(t, "one is lucky, before a third comes", obey(sent(0, waits(2)), sent(0.5), sent(0.7, waits(2)), sent(2.1), sent(9)), false)
	want(t, "one is lucky, and the other gives up", obey(sent(0, waits(2)), sent(0.5), sent(2.1, waits(2))), false)
	want(t, "one is late, and the last gives up", obey(sent(0, waits(2)), sent(3, waits(2)), sent(3.5, waits(2)), sent(5.1), sent(5.6, waits(2))), false)
}

func TestRememberedSuccessesAreNoRetries(t *testing.T) {
	history := []mark{{start: at(0)}, {start: at(1)}, {start: at(200)}}
	arrivals := arrivalsOf(history, []*attempt.Attempt{sent(2, fails)}, nil)
	numberRuns(arrivals)
	want(t, "follows the failure", arrivals[3].mayFollow(&arrivals[2]), false)
}

func TestOnlyALongCallThatFailsInTurnGoesOnAlone(t *testing.T) {
	alone := func(soFar int, secondCarried bool, later ...*attempt.Attempt) bool {
		arrivals := arrived(append([]*attempt.Attempt{sent(0, fails)}, later...)...)
		if arrivals[0].carried = (&Call{Attempts: soFar}); secondCarried {
			arrivals[1].carried = &Call{}
		}
		return goesOnAlone(arrivals)
	}
	want(t, "long", alone(longGroup, false, sent(1, fails), sent(2)), true)
	want(t, "short", alone(9, false, sent(1, fails), sent(2)), false)
	want(t, "beside another", alone(longGroup, true, sent(1, fails), sent(2)), false)
	want(t, "past a success", alone(longGroup, false, sent(1), sent(2)), false)
}
