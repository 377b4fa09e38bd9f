package analyze

import (
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/analyze/link"
	"retrylint/provider"
	"retrylint/timeline"
)

const (
	// latestRetry covers a hint of a minute that is taken a thousand times too long.
	latestRetry = 24 * time.Hour
	// maxUnretried bounds the throttles that wait for so late a retry.
	maxUnretried = 1 << 10
)

// unretried holds the lone throttles that the linker has given up on.
// Their client may only be sleeping far too long.
type unretried struct {
	// held is in order of closing. Those that were retried are no longer in byRequest.
	held      []*incident
	byRequest map[uint64]*incident
}

func (in *incident) firstCall() *Call { return in.readings[0][0] }

// hold reports whether it takes the incident.
func (u *unretried) hold(in incident) bool {
	if len(in.readings) != 1 || len(in.readings[0]) != 1 || len(u.held) == maxUnretried {
		return false
	}
	call := in.firstCall()
	throttle, key := call.First, call.First.CallerAndRequest()
	if call.Attempts > 1 || call.Poll || call.SentAgain || throttle.Signal.Kind != provider.Throttled ||
		throttle.ActiveWait != nil || u.byRequest[key] != nil {
		return false
	}
	if u.byRequest == nil {
		u.byRequest = map[uint64]*incident{}
	}
	held := new(in)
	u.held, u.byRequest[key] = append(u.held, held), held
	return true
}

// retriedBy returns the incident whose request an attempt makes at last, or nil.
func (u *unretried) retriedBy(next *attempt.Attempt) *incident {
	if len(u.byRequest) == 0 {
		return nil
	}
	in := u.byRequest[next.CallerAndRequest()]
	if in == nil {
		return nil
	}
	delete(u.byRequest, next.CallerAndRequest())
	if call := in.firstCall(); call.First.Hinted() {
		call.Retries = []link.Retry{{After: call.First, Next: next.Keep(), Number: 2, Link: link.Inferred}}
		call.Attempts, call.Transient = 2, 1
	} else {
		// With no hint to have misread, it is as likely the program's next run.
		call.SentAgain = true
	}
	return in
}

// expire passes on the incidents that no retry came for.
func (u *unretried) expire(now timeline.Instant, conclude func(incident)) {
	u.held = slices.DeleteFunc(u.held, func(in *incident) bool {
		throttle := in.firstCall().First
		key := throttle.CallerAndRequest()
		if u.byRequest[key] == in && now.Sub(throttle.Deadline()) > latestRetry {
			delete(u.byRequest, key)
			conclude(*in)
		}
		return u.byRequest[key] != in
	})
}
