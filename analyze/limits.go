package analyze

import (
	"time"

	"retrylint/analyze/attempt"
	"retrylint/analyze/link"
	"retrylint/provider"
	"retrylint/timeline"
)

// limits knows which waits are in force, so that a request can be matched
// with the response that had told its sender to hold back.
type limits struct {
	// callers has an entry for each caller and host that met a wait or failure.
	callers map[uint64]*standing
	// waits holds the latest few responses with a hint for each limit.
	waits map[uint64][]*attempt.Attempt
	// redirects holds the redirects with a hint, by where they lead, with and
	// without their caller.
	redirects map[uint64]*attempt.Attempt
}

// A standing is where one caller stands with one host.
type standing struct {
	lastSent, waitsEnd, expires timeline.Instant
}

func newLimits() *limits {
	return &limits{callers: map[uint64]*standing{}, waits: map[uint64][]*attempt.Attempt{}, redirects: map[uint64]*attempt.Attempt{}}
}

func limitKey(a *attempt.Attempt, scope provider.Scope) uint64 {
	part := [...]uint64{provider.ScopeBucket: a.Bucket, provider.ScopeEndpoint: a.EndpointKey, provider.ScopeResource: a.Resource}[scope]
	return attempt.Mix(a.CallerAtHost(), part+uint64(scope))
}

// record notes a failure or a stated wait.
func (l *limits) record(a *attempt.Attempt) {
	if a.Signal.Kind == provider.Redirect && !a.Signal.Hint.IsReset() {
		l.redirects[attempt.Mix(a.Location, a.Caller)], l.redirects[a.Location] = a, a
		return
	}
	state := l.callers[a.CallerAtHost()]
	if state == nil {
		state = &standing{lastSent: a.Sent}
		l.callers[a.CallerAtHost()] = state
	}
	state.expires = max(state.expires, link.Expiry(a))
	if !a.StatesWait() {
		return
	}
	state.waitsEnd = max(state.waitsEnd, a.Deadline())
	switch scope := a.Signal.Scope; {
	case scope == provider.ScopeUnknown, scope == provider.ScopeBucket && a.Bucket == 0:
		l.addWait(limitKey(a, provider.ScopeEndpoint), a)
		l.addWait(limitKey(a, provider.ScopeUnknown), a)
	default:
		l.addWait(limitKey(a, scope), a)
	}
}

// addWait skips a wait that adds little to the last one, so that a storm of
// throttles does not push out the one that began it.
func (l *limits) addWait(key uint64, a *attempt.Attempt) {
	const kept, extension = 4, 500 * time.Millisecond
	waits := l.waits[key]
	if n := len(waits); n > 0 {
		last := waits[n-1]
		if a.Answered < last.Deadline() && a.Deadline() < last.Deadline().Add(extension) && a.Failed() == last.Failed() {
			return
		}
		waits = waits[max(n-kept+1, 0):]
	}
	l.waits[key] = append(waits, a)
}

// match sets ActiveWait on a request that was sent while a wait was in force.
func (l *limits) match(a *attempt.Attempt, toleranceAt func(*attempt.Attempt) time.Duration) {
	if len(l.redirects) > 0 && l.followsRedirect(a) {
		return
	}
	state := l.callers[a.CallerAtHost()]
	if state == nil {
		return
	}
	state.lastSent = max(state.lastSent, a.Sent)
	if a.Sent >= state.waitsEnd || a.Signal.Kind == provider.Redirect || a.Batch != nil && !a.IsItem {
		return
	}
	tolerance := toleranceAt(a)
	for _, scope := range [...]provider.Scope{provider.ScopeResource, provider.ScopeEndpoint, provider.ScopeBucket, provider.ScopeHost, provider.ScopeUnknown} {
		if a.Effect == provider.SignsIn && scope == provider.ScopeHost {
			return
		}
		for _, stated := range l.waits[limitKey(a, scope)] {
			otherBucket := scope != provider.ScopeHost && a.Bucket != 0 && stated.Bucket != 0 && a.Bucket != stated.Bucket
			if !otherBucket && a.EarlyFor(stated) > tolerance && !underWayAt(a, stated, tolerance) {
				// Where the API does not say, a second stated wait shows that the limit is shared.
				a.ActiveWait, a.SameLimit = stated, scope != provider.ScopeUnknown || a.Signal.Kind == provider.Throttled && a.Hinted()
				return
			}
		}
	}
}

// followsRedirect sets ActiveWait on the request with which a redirected caller
// goes on. Clients drop their credential when they are sent to another host.
func (l *limits) followsRedirect(a *attempt.Attempt) bool {
	redirect := l.redirects[attempt.Mix(a.Resource, a.Caller)]
	if latest := l.redirects[a.Resource]; redirect == nil && latest != nil && a.Credential == 0 && latest.Credential != 0 && a.Host.Digest != latest.Host.Digest {
		redirect = latest
	}
	if redirect == nil || a.Issued < redirect.Answered.Add(-attempt.ClockGrain) || redirect.SDK.Name != a.SDK.Name {
		return false
	}
	delete(l.redirects, attempt.Mix(a.Resource, redirect.Caller))
	delete(l.redirects, a.Resource)
	a.ActiveWait, a.SameLimit = redirect, true
	return true
}

// underWayAt gives a concurrent client a moment to take in a response. One
// that sends its requests in turn has read it before it sends again.
func underWayAt(a *attempt.Attempt, response *attempt.Attempt, tolerance time.Duration) bool {
	if !a.Busy && !response.Busy && (a.ReusesConnectionOf(response) || waitedFor(a, response)) {
		return a.Issued < response.Answered
	}
	return a.Issued < response.Answered.Add(tolerance)
}

// waitedFor is for multiplexed connections, which prove no order. A request that
// lets a slow response take its time and then leaves at once was waiting for it.
func waitedFor(a *attempt.Attempt, response *attempt.Attempt) bool {
	const slow = 20 * time.Millisecond
	took := response.Answered.Sub(response.Sent)
	shared := a.Connection != 0 && a.Connection == response.Connection
	return shared && !a.SDK.Browser && took >= slow && 3*a.Issued.Sub(response.Answered) < took
}

func (l *limits) lastSent(a *attempt.Attempt) timeline.Instant {
	if state := l.callers[a.CallerAtHost()]; state != nil {
		return state.lastSent
	}
	return a.Sent
}

// forget drops what no request can meet any more.
func (l *limits) forget(now timeline.Instant) {
	for key, state := range l.callers {
		if state.expires < now {
			delete(l.callers, key)
		}
	}
	for key, waits := range l.waits {
		if waits[len(waits)-1].Deadline().Add(link.CloseDelay) < now {
			delete(l.waits, key)
		}
	}
	for key, redirect := range l.redirects {
		if redirect.Deadline().Add(link.CloseDelay) < now {
			delete(l.redirects, key)
		}
	}
}
