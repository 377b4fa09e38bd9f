package link

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/analyze/backoff"
	"retrylint/provider"
	"retrylint/timeline"
)

// backToBack is an interval too short to show a pace on its own.
const backToBack = 100 * time.Millisecond

// A history is when a request last succeeded, latest first.
type history [3]timeline.Instant

func (h *history) record(sent timeline.Instant) {
	if sent > h[0] {
		*h = history{sent, h[0], h[1]}
	}
}

// until adds the successes that come before the first failure.
func (h *history) until(attempts []*attempt.Attempt) history {
	longer := *h
	for ; len(attempts) > 0 && !attempts[0].Failed(); attempts = attempts[1:] {
		longer.record(attempts[0].Sent)
	}
	return longer
}

// mayHoldCursor reports whether a request could be a round of a poll whose
// query moves on with each success, as in ?since=41.
func mayHoldCursor(a *attempt.Attempt) bool {
	return a.Effect == provider.Reads && strings.Contains(a.Target, "?")
}

// feedKey is the same for all rounds of such a poll.
func feedKey(a *attempt.Attempt) uint64 { return attempt.Mix(a.Caller, a.Resource) }

// isSlowBeatUntil tells those rounds from the pages of a list, which follow
// one another quickly or as unevenly as the server answers.
func (h *history) isSlowBeatUntil(next *attempt.Attempt) bool {
	shortestBeat := 500 * time.Millisecond
	if query := strings.ToLower(next.Target[len(next.Path()):]); strings.Contains(query, "page") || strings.Contains(query, "offset=") {
		shortestBeat = 2 * time.Second
	}
	beat := next.Sent.Sub(h[0])
	keeps := func(interval time.Duration) bool { return (interval - beat).Abs() <= beat/10 }
	return h[2] != 0 && beat > shortestBeat-backoff.TimerNoise && keeps(h[0].Sub(h[1])) && keeps(h[1].Sub(h[2]))
}

// goesOnIn reports whether a call keeps exactly the beat of an earlier success.
// That finds each of several pollers, which together have no steady pace.
func (h *history) goesOnIn(call *Call) bool {
	if len(call.Retries) == 0 || h[len(h)-1] == 0 {
		return false
	}
	beat := call.Retries[0].Next.Sent.Sub(call.First.Sent)
	return beat > backToBack && keepsPace(call.Retries, beat) &&
		slices.ContainsFunc(h[:], func(sent timeline.Instant) bool { return backoff.Alike(call.First.Sent.Sub(sent), beat) })
}

// paceOf returns the interval at which a request was repeated while nothing
// was wrong, or 0, and the history that the attempts leave behind.
func paceOf(before history, attempts []*attempt.Attempt) (pace time.Duration, after history) {
	before = before.until(attempts)
	first := slices.IndexFunc(attempts, (*attempt.Attempt).Failed)
	if first < 0 {
		return 0, before
	}
	attempts = attempts[first:]
	failed := attempts[0].Sent
	healthyRun := 0
	for _, a := range attempts {
		if a.Failed() {
			after, healthyRun = history{}, 0
		} else {
			after.record(a.Sent)
			healthyRun++
		}
	}
	if before[0] == 0 && healthyRun >= len(after) {
		// A capture that starts in trouble shows the pace afterwards. Staggered
		// workers also succeed one after another, but only after a long wait.
		recovered := len(attempts) - healthyRun
		pace = steadyInterval(after[0], history{after[1], after[2]})
		if !onPace(attempts[recovered].Sent.Sub(attempts[recovered-1].Sent), pace) {
			pace = 0
		}
		return pace, after
	}
	return steadyInterval(failed, before), after
}

func steadyInterval(next timeline.Instant, before history) time.Duration {
	interval := next.Sub(before[0])
	switch {
	case before[0] == 0 || interval <= 0:
		return 0
	case before[1] == 0 && interval < backToBack:
		return 0
	case before[1] != 0 && !onPace(before[0].Sub(before[1]), interval):
		return 0
	}
	return interval
}

func onPace(interval, pace time.Duration) bool {
	return (interval - pace).Abs() <= backoff.TimerNoise+pace/3
}

// keepsPace reports whether the retries are just the next rounds of a poll.
// A poller may hold back for a hint and still be one.
func keepsPace(retries []Retry, pace time.Duration) bool {
	if pace == 0 {
		return false
	}
	paced, judged := 0, 0
	for _, retry := range retries {
		switch {
		case onPace(retry.Next.Sent.Sub(retry.After.Sent), pace), onPace(retry.Wait(), pace):
			paced++
			judged++
		case !retry.After.Hinted() || retry.Wait() < retry.After.Signal.Hint.Wait:
			judged++
		}
	}
	return paced > 0 && 5*paced >= 4*judged
}

// isLongPoll recognises a read that the server holds open until a gateway
// or the client gives up on it. Asking again at once is how such a poll goes on.
func isLongPoll(retries []Retry) bool {
	const shortestHold = 20 * time.Second
	for _, retry := range retries {
		held := retry.After
		timedOut := held.Status == http.StatusGatewayTimeout || held.Outcome == timeline.Dropped
		mayRead := held.Effect == provider.Reads || held.Effect == provider.Opaque
		if !mayRead || !timedOut || held.Answered.Sub(held.Sent) < shortestHold {
			return false
		}
	}
	return len(retries) > 0
}

func isHealthCheck(path string) bool {
	for segment := range strings.SplitSeq(strings.ToLower(path), "/") {
		switch strings.Trim(segment, "_-") {
		case "health", "healthz", "healthcheck", "health-check", "health_check", "healthy",
			"ready", "readyz", "readiness", "livez", "liveness", "ping", "heartbeat":
			return true
		}
	}
	return path == "/status" || path == "/live" || path == "/up" || path == "/metrics"
}
