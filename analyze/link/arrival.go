package link

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/timeline"
)

// none is the index of no arrival.
const none = -1

// An arrival is an attempt as the model sees it, in seconds from the first.
type arrival struct {
	// Attempt is nil for a success that only the history remembers.
	*attempt.Attempt
	// end is a grain before the answer, so that no wait is negative.
	start, end float64
	// failed says that a retry may follow, and unanswered that nothing will.
	failed, unanswered bool
	// proven is the failure that a marker says it follows, or none. claimed says
	// that a marked retry follows it.
	proven  int
	claimed bool
	// carried is the call that it ends, if that began before these arrivals.
	carried *Call
	// run counts the times that the program gave up and started over.
	run        int
	connection uint32
}

func arrivalsOf(history []mark, attempts []*attempt.Attempt, carried map[*attempt.Attempt]*Call) []arrival {
	zero := attempts[0].Sent
	arrivals := make([]arrival, 0, len(history)+len(attempts))
	for _, m := range history {
		start := m.start.Sub(zero).Seconds()
		arrivals = append(arrivals, arrival{start: start, end: start + float64(m.took) - grain, connection: m.connection, proven: none})
	}
	for _, a := range attempts {
		m := markOf(a)
		arrivals = append(arrivals, arrival{
			Attempt: a, start: m.start.Sub(zero).Seconds(), end: a.Answered.Sub(zero).Seconds() - grain, connection: m.connection,
			failed: a.Failed() && !isLongPoll(a), unanswered: !a.Failed() && !a.Succeeded(), proven: none, carried: carried[a],
		})
	}
	slices.SortStableFunc(arrivals, func(a, b arrival) int { return cmp.Compare(a.start, b.start) })
	return arrivals
}

func (a *arrival) succeeded() bool { return !a.failed && !a.unanswered }

// mayFollow rules out a request that was under way when the answer came, and
// the clients that send a credential only once a 401 has asked for it, anew for
// each call.
func (a *arrival) mayFollow(earlier *arrival) bool {
	if earlier.failed && (a.Attempt == nil || a.run != earlier.run) {
		return false
	}
	challenged := earlier.failed && earlier.Status == http.StatusUnauthorized && earlier.Credential == 0 && a.LastSignedIn > earlier.Sent
	return a.start >= earlier.end && !challenged
}

// numberRuns finds where a job gave up and later started over. Through an
// outage, three attempts a minute would otherwise read as one call without end.
func numberRuns(arrivals []arrival) {
	rest := func(i int) float64 { return arrivals[i].start - arrivals[i-1].end }
	for i := 2; i < len(arrivals); i++ {
		before, a := &arrivals[i-1], &arrivals[i]
		a.run = before.run
		if !before.failed || a.Attempt == nil {
			continue
		}
		idle := rest(i) - before.Signal.Hint.Wait.Seconds()
		startsOver := i+1 < len(arrivals) && idle > max(shortestRest, restFactor*rest(i-1), restFactor*rest(i+1))
		if (Retry{After: before.Attempt, Next: a.Attempt}).Restarts() {
			startsOver = idle > RerunPause.Seconds()
		}
		if startsOver {
			a.run++
		}
	}
}

// overlap reports whether some arrivals were in flight together.
func overlap(arrivals []arrival) bool {
	for i := 1; i < len(arrivals); i++ {
		if arrivals[i].start < arrivals[i-1].end {
			return true
		}
	}
	return false
}

// isLongPoll recognises a read that the server holds open until a gateway or
// the client gives up on it. That is how a round ends, and no failure.
func isLongPoll(a *attempt.Attempt) bool {
	timedOut := a.Status == http.StatusGatewayTimeout || a.Outcome == timeline.Dropped
	return timedOut && (a.Effect == provider.Reads || a.Effect == provider.Opaque) && a.Answered.Sub(a.Sent) >= longHold
}

// isHealthCheck recognises the reads that are polls even if none has succeeded.
func isHealthCheck(a *attempt.Attempt) bool {
	parent, last := path.Split(strings.TrimSuffix(strings.ToLower(a.Place.Path), "/"))
	switch strings.Trim(last, "_-") {
	case "health", "healthz", "healthcheck", "health-check", "health_check", "healthy", "ready", "readyz", "readiness", "livez", "liveness":
		return a.Effect == provider.Reads
	case "status", "live", "up", "metrics", "check", "startup", "started":
		return a.Effect == provider.Reads && parent == "/" || a.Effect != provider.Writes && strings.Contains(parent, "health")
	case "ping", "heartbeat":
		return true
	}
	return false
}
