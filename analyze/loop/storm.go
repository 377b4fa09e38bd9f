package loop

import (
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/analyze/backoff"
	"retrylint/analyze/link"
	"retrylint/provider"
	"retrylint/timeline"
)

const (
	// gentleWait is a plateau that a backoff may have reached before the capture began.
	gentleWait = 10*time.Second - attempt.DefaultTolerance
	// pollingWait is the shortest interval at which health checks usually come.
	pollingWait = time.Second - 2*attempt.DefaultTolerance
	// handshakeTime is about the most by which sockets that open in turn are apart.
	handshakeTime = 200 * time.Millisecond
	// largestPool is the most connections to one address that a program opens in a row because it needs them all.
	largestPool = 20
	// eventSourceWait is what EventSource waits until a server says otherwise; in Firefox it is 5 s.
	eventSourceWait, firefoxWait = 3 * time.Second, 5 * time.Second
)

// storm returns the loop that a run makes, or nil if its pace is fair.
func (r *reconnects) storm(e *episode, openings run) *Loop {
	first := openings.attempts[0]
	kind, wait, found := shapeOf(openings)
	if !found || wait >= gentleWait || !openings.mostly(broke) {
		return nil
	}
	served, streamed := r.served[first.Resource]
	if first.IsConnect {
		served, streamed = r.served[first.Host.Digest]
	}
	if kind != MultiplyingReconnects && (awaitsStart(openings, wait) || keepsStreamsPace(first, served, wait)) {
		return nil
	}
	loop := e.newLoop(kind, openings.attempts)
	loop.Wait = wait
	loop.Ambiguous = first.IsConnect && !streamed && mayBeNewRequests(openings, kind, wait) ||
		!first.IsConnect && mayBeMeant(openings, kind, wait)
	return loop
}

func shapeOf(openings run) (kind Kind, wait time.Duration, found bool) {
	if openings.multiplies() {
		return MultiplyingReconnects, 0, true
	}
	if wait, found = openings.fixedWait(); found {
		return SteadyReconnects, wait, true
	}
	if _, _, collapses := openings.waits(1).Collapse(); collapses && openings.clients == 1 {
		return CollapsedReconnects, 0, true
	}
	wait, found = openings.jitteredWait()
	return JitteredReconnects, wait, found
}

// awaitsStart recognises the wait for a local server. Only one that never
// sleeps and never gets through is a fault.
func awaitsStart(openings run, wait time.Duration) bool {
	refused := func(a *attempt.Attempt) bool { return a.Outcome == timeline.Refused }
	return openings.attempts[0].Host.Local && openings.count(refused) == len(openings.attempts) &&
		(wait >= backoff.NearZero || openings.relieved)
}

// ExplainsPace reports whether the retries of a call are innocent for a reason
// that would also clear a reconnect: they wait for a local server to start, or
// as long as a stream's "retry:" said.
func (f *Finder) ExplainsPace(call *link.Call) bool {
	if len(call.Retries) == 0 {
		return false
	}
	wait := link.ScheduleOf(call.Retries).Median()
	if call.First.Host.Local && call.First.Outcome == timeline.Refused {
		throttled := func(r link.Retry) bool { return r.Next.Signal.Kind.IsThrottle() }
		return (wait >= backoff.NearZero || !call.Last().Unanswered()) && !slices.ContainsFunc(call.Retries, throttled)
	}
	return call.First.Channel == provider.Stream && keepsStreamsPace(call.First, f.reconnects.served[call.First.Resource], wait)
}

// keepsStreamsPace reports whether the wait is the one that the server set, or EventSource's own.
func keepsStreamsPace(first *attempt.Attempt, served provider.StreamReading, wait time.Duration) bool {
	switch {
	case served.SetsRetry:
		return wait >= served.Retry-attempt.DefaultTolerance
	case !served.IsEvents && first.Channel != provider.Stream, served.Socket, first.AsksForSocket:
		return false
	}
	isAbout := func(usual time.Duration) bool { return (wait - usual).Abs() <= usual/20 }
	return isAbout(eventSourceWait) || first.SDK.Browser && isAbout(firefoxWait)
}

// mayBeNewRequests reports whether refused connections could each be for
// another request or the next round of a poll, since none shows what it was for.
func mayBeNewRequests(openings run, kind Kind, wait time.Duration) bool {
	interval := openings.span() / time.Duration(len(openings.attempts)-1)
	usual := openings.attempts[0].Host.UsualInterval()
	inOneBurst := len(openings.attempts) <= largestPool && openings.span() < backoff.NearZero
	return inOneBurst || kind == JitteredReconnects || wait >= pollingWait || usual > 0 && usual < 2*interval
}

// mayBeMeant reports whether the streams could each have done their job, or
// been reopened at a pace that the server set out of our sight.
func mayBeMeant(openings run, kind Kind, wait time.Duration) bool {
	isOneOff := func(a *attempt.Attempt) bool {
		return a.Stream != nil && (a.Stream.End == timeline.EndedByClient || a.Stream.Yield == provider.Plenty)
	}
	mayBeOpen := func(a *attempt.Attempt) bool { return a.Stream != nil && a.Stream.End == timeline.EndUnrecorded }
	hidesRetry := func(a *attempt.Attempt) bool {
		if a.Stream == nil {
			return a.SDK.Browser && a.Channel == provider.Stream && !a.AsksForSocket
		}
		return a.Stream.Yield == provider.UnknownYield
	}
	switch {
	case openings.mostly(mayBeOpen) && wait < handshakeTime && len(openings.attempts) <= largestPool:
		return true
	case kind == SteadyReconnects && wait >= 4*backoff.NearZero && openings.count(hidesRetry) == len(openings.attempts):
		return true
	}
	return openings.mostly(isOneOff)
}
