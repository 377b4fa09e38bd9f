package sdk

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// An EarlyRetry is a retry that came before the end of a hint.
type EarlyRetry struct {
	// Field is the hint's name in lower case, such as "retry-after".
	Field       string
	Hint, Pause time.Duration
	// Status and Path are those of the throttled attempt.
	Status int
	Path   string
}

// A Shortfall is a way in which a library's own loop comes back early.
type Shortfall struct {
	// does completes a sentence that starts with the library.
	does string
	// fix stands in for turning the loop off. It may be "".
	fix string
	// when may be nil, for any hint.
	when func(EarlyRetry) bool
	// cutsTo is the longest that it waits, where that is the shortfall.
	cutsTo time.Duration
	// soundFrom and soundUntil bound the versions without it.
	soundFrom, soundUntil string
}

const retryYourself = " and retry in your own code, waiting as long as the server asks."

var ignoresHints = Shortfall{does: "does not read the hint; this is the SDK's own behaviour"}

func isRetryAfter(r EarlyRetry) bool { return r.Field == "retry-after" }

// isWaitField leaves out what no general SDK reads: resets, and waits in a body.
func isWaitField(r EarlyRetry) bool {
	return isRetryAfter(r) || strings.HasSuffix(r.Field, "retry-after-ms")
}

func discardsLongHints(soundFrom, soundUntil, fix string) Shortfall {
	return Shortfall{
		does: "discards hints above 60 s and uses its own short backoff", fix: fix, soundFrom: soundFrom, soundUntil: soundUntil,
		when: func(r EarlyRetry) bool { return isWaitField(r) && r.Hint > time.Minute },
	}
}

func cutsHints(seconds int) Shortfall {
	return Shortfall{does: fmt.Sprintf("cuts hints to %d s", seconds), when: isWaitField, cutsTo: time.Duration(seconds) * time.Second}
}

// Explain names the library's shortfall behind an early retry, or returns "".
// ownLoop says that a marker or the schedule shows the library's loop; a wait
// of just its longest shows that too.
func (s *SDK) Explain(retry EarlyRetry, ownLoop bool) (cause, fix string) {
	for _, shortfall := range s.Shortfalls {
		shown := ownLoop
		if limit := shortfall.cutsTo.Seconds(); limit > 0 {
			shown = waitRange{limit, limit * 1.01}.holds(retry.Pause)
		}
		if shown && !shortfall.spares(s.Version) && (shortfall.when == nil || shortfall.when(retry)) {
			return s.String() + " " + shortfall.does + ".", cmp.Or(shortfall.fix, "Set "+s.Fixes.Off+retryYourself)
		}
	}
	return "", ""
}

func (s Shortfall) spares(version string) bool {
	return s.soundFrom != "" && !olderThan(version, s.soundFrom) && (s.soundUntil == "" || olderThan(version, s.soundUntil))
}
