package analyze

import (
	"fmt"
	"slices"

	"retrylint/analyze/link"
)

// A Level is how bad a fault is. Higher is worse.
type Level uint8

// The levels.
const (
	Note Level = iota + 1
	Warning
	Error
)

var levelNames = []string{Note: "note", Warning: "warning", Error: "error"}

func (l Level) String() string { return levelNames[l] }

// ParseLevel reads the name of a level.
func ParseLevel(name string) (Level, error) {
	if i := slices.Index(levelNames, name); i > 0 {
		return Level(i), nil
	}
	return 0, fmt.Errorf("unknown level %q: use error, warning or note", name)
}

// A Confidence is how sure a finding is. Higher is surer.
type Confidence uint8

const (
	// Possible findings have an innocent reading. They never fail a run.
	Possible Confidence = iota + 1
	// Likely findings rest on an inference, such as a link with no marker.
	Likely
	// Certain findings are proved by the traffic.
	Certain
)

func (c Confidence) String() string {
	return [...]string{Possible: "possible", Likely: "likely", Certain: "certain"}[c]
}

// ConfidenceIn returns the most that a finding on a link can have.
func ConfidenceIn(certainty link.Certainty) Confidence {
	return [...]Confidence{link.Guessed: Possible, link.Inferred: Likely, link.Proven: Certain}[certainty]
}
