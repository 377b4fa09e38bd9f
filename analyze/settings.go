package analyze

import (
	"time"

	"retrylint/analyze/attempt"
)

// Thresholds are the numbers at which rules fire.
type Thresholds struct {
	// Tolerance is forgiven on every wait.
	Tolerance time.Duration
	// MaxAttempts is the most attempts of one call.
	MaxAttempts int
	// MaxBackoff is the longest wait of the client's own choosing.
	MaxBackoff time.Duration
	// BackoffWaits is how many waits it takes to judge a schedule.
	BackoffWaits int
	// PermanentRepeats is how many repeats of a rejected request are too many.
	PermanentRepeats int
	// ExcessiveWaitFactor is how many times the hint is far too long.
	ExcessiveWaitFactor float64
}

// DefaultThresholds returns the numbers that apply without settings.
func DefaultThresholds() Thresholds {
	return Thresholds{
		Tolerance: attempt.DefaultTolerance, MaxAttempts: 10, MaxBackoff: 120 * time.Second,
		BackoffWaits: 3, PermanentRepeats: 2, ExcessiveWaitFactor: 10,
	}
}

// A Tuning is how the rules are set for one host and path.
type Tuning struct {
	Thresholds
	// Levels replaces the levels of rules, by id. Off switches a rule off.
	Levels map[string]Level
}

// Off is the level of a rule that is switched off.
const Off Level = 0

// Settings adapt the analysis to a team. The zero value is the default.
type Settings struct {
	// Pedantic keeps the findings that are only Possible.
	Pedantic bool
	// Sampler is nil to keep every finding in memory.
	Sampler *Sampler
	attempt.Options
	// Tune returns the tuning for a request path on a host. It is called only
	// for calls with a failure. Nil means the defaults.
	Tune func(host, path string) Tuning
}
