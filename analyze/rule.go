// Package analyze links exchanges into calls and runs rules on them. It does
// no I/O and never reads the wall clock.
package analyze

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
}

// A Source is a public document that backs a rule.
type Source struct{ Title, URL string }
