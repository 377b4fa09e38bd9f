package provider

import (
	"regexp"
	"strings"
	"time"
)

// statedWait matches "Please try again in 1.3s", "retry after about 2 minutes" and the like.
var statedWait = regexp.MustCompile(`(?:try again|retry|available) (?:in|after) (about |approximately |~)?` +
	`((?:\d+(?:\.\d+)?(?:ms|h|m|s)){2,3}|\d+(?:\.\d+)?) ?(ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?)?\b`)

var waitNames = []struct {
	name string
	unit time.Duration
}{
	{"retry_after_ms", time.Millisecond}, {"retryAfterMs", time.Millisecond},
	{"retry_after_seconds", time.Second}, {"retryAfterSeconds", time.Second},
	{"retry_after", time.Second}, {"retryAfter", time.Second},
}

// bodyHint finds a wait that no documented field states: in an error's message,
// or under a telling name.
func (a *answer) bodyHint() Hint {
	// A larger number under such a name may count milliseconds.
	const unambiguous = 5 * time.Minute
	for _, parent := range []string{"", "error", "parameters"} {
		for _, field := range waitNames {
			value := a.json.at(field.name)
			if parent != "" {
				value = a.json.at(parent, field.name)
			}
			hint := numberHint(field.name, value.Raw, field.unit)
			if hint.Wait > 0 && (hint.Wait <= unambiguous || len(field.name) > len("retry_after")) {
				hint.Source = Prose
				return hint
			}
		}
	}
	if strings.HasPrefix(a.body, "<") {
		return Hint{} // a page's words are for people, and fixed
	}
	return proseHint(a.body)
}

func proseHint(message string) Hint {
	const longestMessage = 2 << 10
	message = strings.ToLower(message[:min(len(message), longestMessage)])
	if !containsAny(message, " in ", " after ") {
		return Hint{} // which spares most errors the pattern
	}
	match := statedWait.FindStringSubmatch(message)
	if match == nil {
		return Hint{}
	}
	rough, amount, unit := match[1] != "", match[2], match[3]
	if unit == "ms" || strings.HasPrefix(unit, "milli") {
		unit = "ms"
	} else if unit != "" {
		unit = unit[:1]
	}
	wait, ok := parseDuration(amount + unit)
	if !ok || wait == 0 {
		return Hint{}
	}
	hint := waitHint(Prose, wait, `"`+shown(strings.TrimSpace(match[0]))+`"`)
	if grain, _ := parseDuration("1" + unit); rough {
		hint.Wait = max(wait-grain, 0)
	}
	return hint
}
