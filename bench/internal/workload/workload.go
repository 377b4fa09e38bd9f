// Package workload invents API traffic from a seed, with faults planted in
// it, and says what a correct linter must find there.
package workload

import (
	"math/rand/v2"
	"time"
)

// Host is the one server of all workloads.
const Host = "api.example.test"

// A Field is one header.
type Field struct{ Name, Value string }

// A Message is the headers and body of a request or response.
type Message struct {
	Header []Field
	Body   []byte
}

// An Exchange is a request and its response.
type Exchange struct {
	// Worker numbers the part of the program that sent it, from 0.
	Worker            int
	Sent, Received    time.Time
	Method, Target    string
	Status            int
	Request, Response Message
}

// Expected is the right verdict on a workload.
type Expected struct {
	Exchanges, Throttled int
	// Errors counts the findings of each error rule.
	Errors map[string]int
}

// Add counts another workload too.
func (e *Expected) Add(other Expected) {
	e.Exchanges, e.Throttled = e.Exchanges+other.Exchanges, e.Throttled+other.Throttled
	for rule, count := range other.Errors {
		e.Errors[rule] += count
	}
}

// A Script plays a workload.
type Script func(*Stage)

// A Recorder stores traffic in rounds. A round has at most one exchange per
// worker, and all its requests come before all its responses.
type Recorder interface {
	Record(round []Exchange)
	// Size is the number of bytes stored so far.
	Size() int64
}

// A Stage is the clock, the dice and the tally of one workload.
type Stage struct {
	recorder Recorder
	random   *rand.Rand
	now      time.Time
	latency  time.Duration
	round    []Exchange
	expected Expected
}

// Play runs a script into a recorder. Equal seeds give equal traffic.
func Play(script Script, seed uint64, recorder Recorder) Expected {
	stage := Stage{
		recorder: recorder,
		random:   rand.New(rand.NewPCG(seed, 0)),
		now:      time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC),
		latency:  20 * time.Millisecond,
		expected: Expected{Errors: map[string]int{}},
	}
	script(&stage)
	return stage.expected
}

func (s *Stage) add(e Exchange) {
	s.round = append(s.round, e)
	s.expected.Exchanges++
	if e.Status >= 400 {
		s.expected.Throttled++
	}
}

// endRound times the exchanges added since the last round, records them and
// then lets the pause pass.
func (s *Stage) endRound(pause time.Duration) {
	const spacing = 2 * time.Microsecond
	span := time.Duration(len(s.round)) * spacing
	for i := range s.round {
		e := &s.round[i]
		e.Sent = s.now.Add(time.Duration(i) * spacing)
		e.Received = e.Sent.Add(span + s.latency)
	}
	if len(s.round) > 0 {
		s.recorder.Record(s.round)
	}
	s.round = s.round[:0]
	s.now = s.now.Add(2*span + s.latency + pause)
}
