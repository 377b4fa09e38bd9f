package provider

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	// longestWait keeps sums of times and waits far from overflow.
	longestWait = 10 * 365 * 24 * time.Hour
	// Numbers from these up are times since 1970, not waits.
	epochSeconds, epochMilliseconds = 1e9, 1e12
	// maxShown is the most of a captured value that a message quotes.
	maxShown = 64
)

// millisecondFields state a wait more finely than Retry-After, and beat it.
var millisecondFields = []string{"retry-after-ms", "x-ms-retry-after-ms", "x-amz-retry-after"}

// askedWait returns the wait that the response's fields ask for outright, and
// any Retry-After value that RFC 9110 does not allow.
func (a *answer) askedWait() (hint Hint, malformed string) {
	if isSuccess(a.status) || a.inner.status != 0 && !IsGraphQL(a.request.Path()) {
		// The head of a stream was written before anything went wrong.
		return Hint{}, ""
	}
	return a.fieldWait()
}

func (a *answer) fieldWait() (hint Hint, malformed string) {
	for _, f := range a.fields {
		if f.name != "retry-after" {
			continue
		}
		next, valid := a.retryAfter(f.value)
		hint = shorter(hint, next)
		if !valid {
			malformed = strings.Clone(shown(f.value))
		}
	}
	for _, name := range millisecondFields {
		if fine := numberHint(name, a.field(name), time.Millisecond); fine.Source != NoHint {
			return fine, malformed
		}
	}
	return hint, malformed
}

// retryAfter reads a Retry-After value, along with the off-spec forms that
// clients cope with: a fraction, a list, an ISO date, a time since 1970.
func (a *answer) retryAfter(value string) (hint Hint, valid bool) {
	if seconds, err := strconv.ParseUint(value, 10, 16); err == nil {
		return waitHint(RetryAfterSeconds, time.Duration(seconds)*time.Second, "Retry-After: "+shown(value)), true
	}
	if date, ok := parseTime(value); ok {
		_, err := http.ParseTime(value)
		return a.clock.until(date, RetryAfterDate, "Retry-After: "+shown(value)), err == nil
	}
	for part := range strings.SplitSeq(value, ",") {
		part = strings.TrimSpace(part)
		if wait, ok := parseWait(part, time.Second); ok {
			hint = shorter(hint, waitHint(RetryAfterSeconds, wait, "Retry-After: "+shown(part)))
		}
	}
	return hint, hint.Source != NoHint && !strings.ContainsAny(value, ".,")
}

// shorter picks the hint that is kinder to the client.
func shorter(a, b Hint) Hint {
	if a.Source == NoHint || b.Source != NoHint && b.Wait < a.Wait {
		return b
	}
	return a
}

func longer(a, b Hint) Hint {
	if a.Source == NoHint || b.Source != NoHint && b.Wait > a.Wait {
		return b
	}
	return a
}

func waitHint(source HintSource, wait time.Duration, text string) Hint {
	return Hint{Source: source, Wait: wait, Stated: wait, Text: text}
}

// numberHint reads a field that holds a wait as a number of units.
func numberHint(name, value string, unit time.Duration) Hint {
	wait, ok := parseWait(value, unit)
	if !ok {
		return Hint{}
	}
	return waitHint(WaitField, wait, name+": "+shown(value))
}

// parseNumber reads plain decimal digits with an optional fraction.
func parseNumber(value string) (float64, bool) {
	if value == "" || strings.ContainsFunc(value, func(r rune) bool { return r != '.' && (r < '0' || r > '9') }) {
		return 0, false
	}
	number, err := strconv.ParseFloat(value, 64)
	return number, err == nil
}

func parseWait(value string, unit time.Duration) (time.Duration, bool) {
	number, ok := parseNumber(value)
	if !ok {
		return 0, false
	}
	return scale(number, unit), true
}

func scale(number float64, unit time.Duration) time.Duration {
	return time.Duration(min(number*float64(unit), float64(longestWait))).Round(time.Microsecond)
}

// parseDuration reads a wait that names its unit, such as 6m0s.
func parseDuration(value string) (time.Duration, bool) {
	wait, err := time.ParseDuration(value)
	return min(wait, longestWait), err == nil && wait >= 0
}

// timeLayouts are the three HTTP-dates, their near misses, and ISO 8601.
var timeLayouts = []string{
	"Mon, 2 Jan 2006 15:04:05 GMT", time.RFC850, time.ANSIC,
	"Mon, 2 Jan 2006 15:04:05 UTC", time.RFC1123Z,
	time.RFC3339, "2006-01-02T15:04Z07:00",
}

// parseTime reads a point in time in any form that APIs use for one.
func parseTime(value string) (time.Time, bool) {
	if number, ok := parseNumber(value); ok {
		if number < epochMilliseconds {
			return time.UnixMilli(int64(number * 1000)), number >= epochSeconds
		}
		return time.UnixMilli(int64(min(number, 1000*epochMilliseconds))), true
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, value); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// anyFormHint reads a value whose form says whether it is a time, a duration
// or a number of seconds.
func (a *answer) anyFormHint(source HintSource, name, value string) Hint {
	text := name + ": " + shown(value)
	if deadline, ok := parseTime(value); ok {
		return a.clock.until(deadline, source, text)
	}
	wait, ok := parseWait(value, time.Second)
	if !ok {
		if wait, ok = parseDuration(value); !ok {
			return Hint{}
		}
	}
	return waitHint(source, wait, text)
}

// shown returns as much of a value as a message may quote.
func shown(value string) string { return strings.ToValidUTF8(value[:min(len(value), maxShown)], "") }
