// Package loop finds the loops that are not retries of one failed request:
// streams and connections that are opened again and again, and token refreshes
// that lead nowhere. Their members often succeed, so the linker never sees them.
package loop

import (
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/analyze/link"
	"retrylint/timeline"
)

// A Kind is the shape of a loop.
type Kind uint8

const (
	// SteadyReconnects come at once or after a fixed wait.
	SteadyReconnects Kind = iota
	// JitteredReconnects come after waits that vary but do not grow.
	JitteredReconnects
	// CollapsedReconnects backed off at first, and then stopped waiting.
	CollapsedReconnects
	// MultiplyingReconnects become more with each round.
	MultiplyingReconnects
	// TokenRounds is a request that is refused with one new token after another.
	TokenRounds
	// TokenBurst is several refreshes of one token at once.
	TokenBurst
)

// A Loop is the attempts of one loop, in the form of a call. An attempt that
// opened a stream counts as answered when that ended.
type Loop struct {
	*link.Call
	Kind Kind
	// Ambiguous says that an innocent reading fits too.
	Ambiguous bool
	// Wait is the usual wait between reconnects.
	Wait time.Duration
	// Until is when the last attempt, kept or not, was over.
	Until timeline.Instant
}

// newLoop takes attempts of an episode in order. If they reach its last kept
// one, the loop takes in those that followed.
func (e *episode) newLoop(kind Kind, attempts []*attempt.Attempt) *Loop {
	call := &link.Call{First: attempts[0], Attempts: len(attempts)}
	for i, next := range attempts[1:] {
		call.Retries = append(call.Retries, link.Retry{After: attempts[i], Next: next, Number: i + 2, Link: link.Inferred})
	}
	loop := &Loop{Call: call, Kind: kind, Until: call.Last().Answered}
	if e.unkept > 0 && slices.Contains(attempts, e.attempts[len(e.attempts)-1]) {
		loop.Attempts, loop.Until = loop.Attempts+e.unkept, e.until
	}
	return loop
}

// A Finder looks for loops in attempts that come in about the order of
// answering. Its zero value is ready for use.
type Finder struct {
	reconnects reconnects
	tokens     tokens
}

// Add takes the next attempt, and copies it if it is to be kept.
func (f *Finder) Add(next *attempt.Attempt) {
	f.reconnects.add(next)
	f.tokens.add(next)
}

// Close returns the loops that are over at a time.
func (f *Finder) Close(now timeline.Instant) []*Loop {
	return append(f.reconnects.close(now), f.tokens.close(now)...)
}

// Preview returns the loops of the episodes that have grown since the last
// call. Close still returns them when they are over.
func (f *Finder) Preview() []*Loop {
	return append(f.reconnects.preview(), f.tokens.preview()...)
}
