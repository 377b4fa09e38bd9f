package provider

import (
	"strings"
	"time"
)

// isSpentCounter recognises a field such as X-RateLimit-Remaining at zero.
func isSpentCounter(name, value string) bool {
	if value == "" || value[0] != '0' || !strings.Contains(name, "remaining") {
		return false
	}
	// Docker Hub appends the window: 0;w=21600.
	value, _, _ = strings.Cut(value, ";")
	return strings.Trim(value, "0.") == "" && containsAny(name, "ratelimit", "rate-limit", "-limit-24hour")
}

// windowHint returns the wait until every spent limit resets. known says that
// the API's reset fields are documented. A bucket that refills steadily has no
// least wait, so it counts only if refilling is set.
func (a *answer) windowHint(known, refilling bool) (hint Hint) {
	if age, _ := parseNumber(a.field("age")); age > 0 {
		// The counters of a cached response were someone else's.
		return Hint{}
	}
	for _, f := range a.fields {
		switch {
		case f.name == "ratelimit":
			hint = longer(hint, draftHint(f.value))
		case isSpentCounter(f.name, f.value):
			if source := resetSource(f.name, known); refilling || source != BucketFull {
				hint = longer(hint, a.resetOf(f.name, source))
			}
		}
	}
	return hint
}

func resetSource(counter string, known bool) HintSource {
	switch {
	case containsAny(counter, "-requests", "-tokens"):
		return BucketFull
	case known, counter == "ratelimit-remaining":
		return ResetHeader
	}
	return GuessedReset
}

// resetOf reads the reset field that goes with a counter. The forms that give
// a wait come first, since they need no clock.
func (a *answer) resetOf(counter string, source HintSource) Hint {
	before, after, _ := strings.Cut(counter, "remaining")
	for _, word := range []string{"reset-after", "retry-after", "reset"} {
		name := before + word + after
		if value, found := a.lookup(name); found && len(name) <= maxShown {
			return a.anyFormHint(source, name, value)
		}
	}
	return Hint{}
}

// draftHint reads the IETF RateLimit field, both as a list of policies
// ("default";r=0;t=30) and in the form of draft 07 (remaining=0, reset=30).
func draftHint(value string) (hint Hint) {
	if strings.Contains(value, "remaining=") {
		return spentPolicyHint(value, ",", "remaining", "reset")
	}
	for policy := range strings.SplitSeq(value, ",") {
		hint = longer(hint, spentPolicyHint(policy, ";", "r", "t"))
	}
	return hint
}

func spentPolicyHint(policy, separator, remainingKey, resetKey string) Hint {
	var remaining, reset string
	for parameter := range strings.SplitSeq(policy, separator) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(parameter), "="); key {
		case remainingKey:
			remaining = value
		case resetKey:
			reset = value
		}
	}
	wait, ok := parseWait(reset, time.Second)
	if remaining != "0" || !ok || wait == longestWait {
		return Hint{}
	}
	return waitHint(ResetHeader, wait, "RateLimit: "+remainingKey+"=0"+separator+resetKey+"="+shown(reset))
}
