package workload

import "time"

// A call is what is left of one worker's logical request.
type call struct {
	request Exchange
	replies []reply
	polite  bool
	// notBefore is when the worker sends again.
	notBefore time.Time
}

// Everyday is a busy program that is mostly healthy: its workers make calls
// until the recording has that many bytes. Of each 400 calls, two are throttled
// and wait properly, one retries too early and one retries without backoff.
func Everyday(workers, bodySize int, bytes int64) Script {
	return func(s *Stage) {
		bodies := make([][]byte, 16)
		for i := range bodies {
			bodies[i] = s.document(bodySize/2 + bodySize*i/len(bodies))
		}
		calls := make([]call, workers)
		for started, busy := 0, true; busy; s.endRound(30 * time.Millisecond) {
			busy = false
			for worker := range calls {
				c := &calls[worker]
				if len(c.replies) == 0 && s.recorder.Size() < bytes {
					*c = s.newCall(worker, started)
					started++
				}
				if len(c.replies) > 0 {
					busy = true
					s.attempt(c, bodies[s.random.IntN(len(bodies))])
				}
			}
		}
	}
}

func (s *Stage) newCall(worker, number int) call {
	c := call{request: s.newRequest(worker), replies: []reply{success}}
	switch number % 400 {
	case 1:
		c.replies = []reply{waitASecond, success}
		s.expected.Errors["early-retry"]++
	case 3, 203:
		c.replies, c.polite = []reply{waitASecond, success}, true
	case 101:
		c.replies = []reply{unavailable, unavailable, unavailable, unavailable, unavailable, success}
		s.expected.Errors["missing-backoff"]++
	}
	return c
}

func (s *Stage) attempt(c *call, body []byte) {
	if s.now.Before(c.notBefore) {
		return
	}
	s.answer(c.request, c.replies[0], body)
	c.replies = c.replies[1:]
	if c.polite {
		c.notBefore = s.now.Add(1100 * time.Millisecond)
	}
}
