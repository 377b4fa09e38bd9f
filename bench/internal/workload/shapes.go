package workload

import (
	"fmt"
	"net/http"
	"time"
)

// The hard shapes: traffic on which a careless analysis takes quadratic time.

var emptyObject = []byte("{}")

// Storm has nothing but 429s: each call tries four times without waiting.
func Storm(exchanges int) Script {
	const workers, attempts = 100, 4
	return func(s *Stage) {
		for s.expected.Exchanges < exchanges {
			requests := s.newRequests(workers)
			for range attempts {
				s.playRound(requests, waitASecond, 10*time.Millisecond)
			}
			s.expected.Errors["early-retry"] += workers
			s.endRound(1100 * time.Millisecond)
		}
	}
}

// EndlessCall is one call that never waits and never gives up.
func EndlessCall(attempts int) Script {
	return func(s *Stage) {
		request := []Exchange{{Method: http.MethodGet, Target: "/v1/report"}}
		for range attempts {
			s.playRound(request, waitASecond, time.Millisecond)
		}
		s.expected.Errors["early-retry"]++
		s.expected.Errors["unbounded-retries"]++
	}
}

// IdenticalCalls are all throttled at once, and all wait properly.
func IdenticalCalls(calls int) Script {
	return func(s *Stage) {
		requests := make([]Exchange, calls)
		for worker := range requests {
			requests[worker] = Exchange{Worker: worker, Method: http.MethodGet, Target: "/v1/config"}
		}
		s.playRound(requests, waitASecond, 1100*time.Millisecond)
		s.playRound(requests, success, time.Second)
		s.plantEarlyRetry()
	}
}

// BusyIdenticalCalls is users of one URL, who come at random. For
// two seconds in ten all are throttled, and each of those waits properly.
func BusyIdenticalCalls(exchanges int) Script {
	const workers, meanGap = 200, 15 * time.Millisecond
	type retry struct {
		worker int
		at     time.Time
	}
	return func(s *Stage) {
		// Short answers keep one round from holding up the next call.
		s.latency = time.Millisecond
		var retries []retry
		for nextCall := s.now; s.expected.Exchanges < exchanges || len(retries) > 0; s.endRound(0) {
			next := retry{s.random.IntN(workers), nextCall}
			if len(retries) > 0 && (retries[0].at.Before(nextCall) || s.expected.Exchanges >= exchanges) {
				next, retries = retries[0], retries[1:]
			} else {
				nextCall = nextCall.Add(time.Duration(s.random.ExpFloat64() * float64(meanGap)))
			}
			s.now = s.now.Add(max(next.at.Sub(s.now), 0))
			request, answer := Exchange{Worker: next.worker, Method: http.MethodGet, Target: "/v1/config"}, success
			if s.now.Second()%10 >= 8 {
				answer, retries = waitASecond, append(retries, retry{next.worker, s.now.Add(1005 * time.Millisecond)})
			}
			s.answer(request, answer, emptyObject)
		}
		s.endRound(2 * time.Second)
		s.plantEarlyRetry()
	}
}

// OpenCalls are all different, and all throttled before the first is retried.
func OpenCalls(calls int) Script {
	const workers = 100
	return func(s *Stage) {
		rounds := make([][]Exchange, max(calls/workers, 1))
		for i := range rounds {
			rounds[i] = s.newRequests(workers)
			s.playRound(rounds[i], waitAMinute, 0)
		}
		s.endRound(time.Minute)
		for _, requests := range rounds {
			s.playRound(requests, success, 0)
		}
		s.plantEarlyRetry()
	}
}

// Bulks sends log lines to Elasticsearch, 500 to a request.
func Bulks(documents int) Script {
	const perBulk = 500
	return func(s *Stage) {
		for sent := 0; sent < documents; sent += perBulk {
			var body []byte
			for line := range perBulk {
				body = fmt.Appendf(body, "{\"index\":{}}\n{\"message\":\"line %d of a log that goes on and on\",\"trace\":\"%032x\"}\n", sent+line, s.random.Uint64())
			}
			request := Exchange{Method: http.MethodPost, Target: "/logs/_bulk", Request: Message{[]Field{{"Content-Type", "application/x-ndjson"}}, body}}
			s.answer(request, success, []byte(`{"errors":false}`))
			s.endRound(time.Second)
		}
		s.plantEarlyRetry()
	}
}

// OpenConnections has that many workers, which each keep a connection for two calls.
func OpenConnections(workers int) Script {
	return func(s *Stage) {
		for range 2 {
			s.playRound(s.newRequests(workers), success, time.Second)
		}
		s.plantEarlyRetry()
	}
}

func (s *Stage) plantEarlyRetry() {
	request := s.newRequests(1)
	s.playRound(request, waitASecond, 10*time.Millisecond)
	s.playRound(request, success, 0)
	s.expected.Errors["early-retry"]++
}

func (s *Stage) newRequests(workers int) []Exchange {
	requests := make([]Exchange, workers)
	for worker := range requests {
		requests[worker] = s.newRequest(worker)
	}
	return requests
}

func (s *Stage) playRound(requests []Exchange, r reply, pause time.Duration) {
	for _, request := range requests {
		s.answer(request, r, emptyObject)
	}
	s.endRound(pause)
}
