package analyze

import (
	"time"

	"retrylint/provider"
	"retrylint/timeline"
)

// limits knows which waits are in force, so that a request can be matched
// with the response that had told its sender to hold back.
type limits struct {
	// callers has an entry for each caller and host that met a wait or failure.
	callers map[uint64]*standing
	// waits holds the latest few responses with a hint for each limit.
	waits map[uint64][]*Attempt
	// redirects holds the redirects with a hint, by where they lead.
	redirects map[uint64]*Attempt
}

// A standing is where one caller stands with one host.
type standing struct {
	lastSent, waitsEnd, expires timeline.Instant
}

func newLimits() *limits {
	return &limits{callers: map[uint64]*standing{}, waits: map[uint64][]*Attempt{}, redirects: map[uint64]*Attempt{}}
}

func (a *Attempt) callerAtHost() uint64 { return mix(a.caller, a.site.digest) }

func (a *Attempt) limitKey(scope provider.Scope) uint64 {
	part := [...]uint64{provider.ScopeBucket: a.bucket, provider.ScopeEndpoint: a.endpointKey, provider.ScopeResource: a.resource}[scope]
	return mix(a.callerAtHost(), part+uint64(scope))
}

// statesWait reports whether the response holds back later requests.
func (a *Attempt) statesWait() bool { return a.Signal.Hint.Wait > 0 }

// record notes a failure or a stated wait.
func (l *limits) record(attempt *Attempt) {
	if attempt.Signal.Kind == provider.Redirect {
		l.redirects[attempt.location] = attempt
		return
	}
	state := l.callers[attempt.callerAtHost()]
	if state == nil {
		state = &standing{lastSent: attempt.Sent}
		l.callers[attempt.callerAtHost()] = state
	}
	state.expires = max(state.expires, attempt.expiry())
	if !attempt.statesWait() {
		return
	}
	state.waitsEnd = max(state.waitsEnd, attempt.Deadline())
	switch scope := attempt.Signal.Scope; {
	case scope == provider.ScopeUnknown, scope == provider.ScopeBucket && attempt.bucket == 0:
		l.addWait(attempt.limitKey(provider.ScopeEndpoint), attempt)
		l.addWait(attempt.limitKey(provider.ScopeUnknown), attempt)
	default:
		l.addWait(attempt.limitKey(scope), attempt)
	}
}

// addWait skips a wait that adds little to the last one, so that a storm of
// throttles does not push out the one that began it.
func (l *limits) addWait(key uint64, attempt *Attempt) {
	const kept, extension = 4, 500 * time.Millisecond
	waits := l.waits[key]
	if n := len(waits); n > 0 {
		last := waits[n-1]
		if attempt.Answered < last.Deadline() && attempt.Deadline() < last.Deadline().Add(extension) && attempt.Failed() == last.Failed() {
			return
		}
		waits = waits[max(n-kept+1, 0):]
	}
	l.waits[key] = append(waits, attempt)
}

// match sets During on a request that was sent while a wait was in force.
func (l *limits) match(attempt *Attempt, tolerance time.Duration) {
	if len(l.redirects) > 0 {
		redirect := l.redirects[attempt.resource]
		if redirect != nil && attempt.Issued >= redirect.Answered.Add(-clockGrain) && redirect.SDK.Name == attempt.SDK.Name {
			delete(l.redirects, attempt.resource)
			attempt.During, attempt.SameLimit = redirect, true
			return
		}
	}
	state := l.callers[attempt.callerAtHost()]
	if state == nil {
		return
	}
	state.lastSent = max(state.lastSent, attempt.Sent)
	if attempt.Sent >= state.waitsEnd || attempt.Signal.Kind == provider.Redirect || attempt.Batch != nil && !attempt.IsItem {
		return
	}
	for _, scope := range [...]provider.Scope{provider.ScopeResource, provider.ScopeEndpoint, provider.ScopeBucket, provider.ScopeHost, provider.ScopeUnknown} {
		if attempt.Effect == provider.SignsIn && scope == provider.ScopeHost {
			return
		}
		for _, stated := range l.waits[attempt.limitKey(scope)] {
			otherBucket := scope != provider.ScopeHost && attempt.bucket != 0 && stated.bucket != 0 && attempt.bucket != stated.bucket
			if !otherBucket && attempt.EarlyFor(stated) > tolerance && !attempt.underWayAt(stated, tolerance) {
				// Where the API does not say, a second stated wait shows that the limit is shared.
				attempt.During, attempt.SameLimit = stated, scope != provider.ScopeUnknown || attempt.Signal.Kind == provider.Throttled && attempt.Hinted()
				return
			}
		}
	}
}

// underWayAt gives a concurrent client a moment to take in a response. One
// that sends its requests in turn has read it before it sends again.
func (a *Attempt) underWayAt(response *Attempt, tolerance time.Duration) bool {
	if !a.busy && !response.busy && (a.reusesConnectionOf(response) || a.waitedFor(response)) {
		return a.Issued < response.Answered
	}
	return a.Issued < response.Answered.Add(tolerance)
}

// waitedFor is for multiplexed connections, which prove no order. A request that
// lets a slow response take its time and then leaves at once was waiting for it.
func (a *Attempt) waitedFor(response *Attempt) bool {
	const slow = 20 * time.Millisecond
	took := response.Answered.Sub(response.Sent)
	shared := a.connection != 0 && a.connection == response.connection
	return shared && !a.SDK.Browser && took >= slow && 3*a.Issued.Sub(response.Answered) < took
}

func (l *limits) lastSent(attempt *Attempt) timeline.Instant {
	if state := l.callers[attempt.callerAtHost()]; state != nil {
		return state.lastSent
	}
	return attempt.Sent
}

// forget drops what no request can meet any more.
func (l *limits) forget(now timeline.Instant) {
	for key, state := range l.callers {
		if state.expires < now {
			delete(l.callers, key)
		}
	}
	for key, waits := range l.waits {
		if waits[len(waits)-1].Deadline().Add(afterglow) < now {
			delete(l.waits, key)
		}
	}
	for key, redirect := range l.redirects {
		if redirect.Deadline().Add(afterglow) < now {
			delete(l.redirects, key)
		}
	}
}
