package workload

import (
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
