// Package analyze links exchanges into calls and runs rules on them. It does
// no I/O and never reads the wall clock.
package analyze

import (
	"retrylint/analyze/attempt"
	"retrylint/analyze/loop"
)

// A Rule is one check, with the text that explains it everywhere.
type Rule struct {
	ID    string
	Level Level
	// Summary is one sentence on what the rule finds.
	Summary string
	// Why says what harm the fault does, and Quiet what the rule lets pass.
	// Both are plain prose.
	Why, Quiet string
	// Fix is the general remedy; a finding may have a more exact one.
	Fix string
	// Wrong and Right are short examples in Python.
	Wrong, Right string
	Source       Source
	// OnWaits says that the rule is about how long clients wait, which a statistic
	// can prove even where identical calls cannot be told apart.
	OnWaits bool

	// Check returns the call's fault, or nil.
	Check func(*Call) *Violation
	// CheckLoop takes its place in a rule on reconnects or token refreshes.
	CheckLoop func(*loop.Loop) *Violation
	// Compare does so for what only a probe can see. A rule has either, or both.
	Compare func(*Comparison) *Violation
}

// A Source is a public document that backs a rule.
type Source struct{ Title, URL string }

// A Violation is what a rule found in a call.
type Violation struct {
	Confidence Confidence
	// Milder lowers the rule's level by one, unless settings chose a level.
	Milder bool
	// Message is required. Fix defaults to the rule's.
	Message, Cause, Fix string
	// Culprits are the attempts at fault; there is at least one.
	Culprits []*attempt.Attempt
	// Trigger is a response of another call that the culprit disregarded.
	// Violations with one trigger make one finding.
	Trigger *attempt.Attempt
	// ByChance is set if correct jitter can give this picture too. The
	// client's other calls then get a say.
	ByChance Odds
	// Pooled is set by the driver on the one example of what a statistic proves.
	Pooled bool
}

// Odds are the share of an endpoint's calls up to which a fault is put down
// to chance: one in so many.
type Odds int

// How often jitter mimics a fault.
const (
	Never  Odds = 0
	Often  Odds = 4
	Seldom Odds = 20
)
