package analyze

import (
	"retrylint/analyze/attempt"
	"retrylint/provider"
)

// A trial finds out whether a throttle put the client to the test: whether the
// traffic shows what the client did next.
type trial struct {
	tested bool
	// waiting holds, for each host, the first throttle that nothing has followed.
	waiting map[uint64]*attempt.Attempt
}

func (t *trial) observe(a *attempt.Attempt) {
	if t.tested || len(t.waiting) == 0 && !holdsThrottle(a) {
		return
	}
	switch throttle := t.waiting[a.Host.Digest]; {
	// At a spent quota, sending nothing more is the right answer.
	case a.Signal.Kind == provider.QuotaSpent, throttle != nil && follows(a, throttle):
		t.tested, t.waiting = true, nil
	case throttle == nil && holdsThrottle(a):
		if t.waiting == nil {
			t.waiting = map[uint64]*attempt.Attempt{}
		}
		t.waiting[a.Host.Digest] = a.Keep()
	}
}

// follows reports whether the client had read the throttle when it sent a request.
func follows(a, throttle *attempt.Attempt) bool {
	pause := a.Issued.Sub(throttle.Answered)
	inTurn := !a.Busy && !throttle.Busy || a.Request == throttle.Request
	return pause > attempt.DefaultTolerance || inTurn && pause >= -attempt.ClockGrain
}
