package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"retrylint/analyze"
	"retrylint/analyze/attempt"
	"retrylint/analyze/backoff"
	"retrylint/analyze/link"
	"retrylint/provider"
	"retrylint/timeline"
)

// blame makes a fault of retries, as sure as the surest link among them.
func blame(retries []link.Retry, format string, args ...any) *analyze.Violation {
	violation := &analyze.Violation{Message: fmt.Sprintf(format, args...), Culprits: make([]*attempt.Attempt, 0, len(retries))}
	for _, retry := range retries {
		violation.Culprits = append(violation.Culprits, retry.Next)
		violation.Confidence = max(violation.Confidence, min(analyze.ConfidenceIn(retry.Link), trustIn(retry.After.Signal)))
	}
	return violation
}

// blameAttempt makes a fault of a single attempt.
func blameAttempt(a *attempt.Attempt, confidence analyze.Confidence, format string, args ...any) *analyze.Violation {
	return &analyze.Violation{Message: fmt.Sprintf(format, args...), Culprits: []*attempt.Attempt{a}, Confidence: confidence}
}

// trustIn is the most confidence that a finding on this signal can have.
func trustIn(signal *provider.Signal) analyze.Confidence {
	switch {
	case signal.Hint.Source == provider.Prose && signal.Kind != provider.QuotaSpent:
		return analyze.Possible
	case signal.Unconfirmed || signal.Hint.Source == provider.GuessedReset:
		return analyze.Likely
	}
	return analyze.Certain
}

// doubtIf lowers a fault to Possible where there is an innocent reading.
func doubtIf(innocent bool, violation *analyze.Violation) *analyze.Violation {
	if innocent {
		violation.Confidence = analyze.Possible
	}
	return violation
}

// intrusion blames the first attempt of a call for the wait that it fell in.
func intrusion(call *analyze.Call, format string) *analyze.Violation {
	request, stated := call.First, call.First.ActiveWait
	violation := blameAttempt(request, min(analyze.Likely, trustIn(stated.Signal)), format,
		duration(request.Sent.Sub(stated.Answered)), asked(stated.Signal.Hint))
	violation.Trigger = stated
	// A counter above 0 marks the retry of a call whose start was not captured.
	return doubtIf(!request.SameLimit || request.Retries > 0, violation)
}

// oddsOf says how readily jitter mimics a pattern in these waits. Where they
// are short, the noise of a timer is a large part of each.
func oddsOf(waits backoff.Schedule, usually analyze.Odds) analyze.Odds {
	if len(waits) <= 4 && waits[0] < 250*time.Millisecond {
		return analyze.Often
	}
	return usually
}

func duration(d time.Duration) string { return backoff.FormatDuration(d) }

// asked writes a hint. One given as a time is known only to the second.
func asked(hint provider.Hint) string {
	if least := duration(hint.Wait); least != duration(hint.Stated) {
		return "at least " + least
	}
	return duration(hint.Stated)
}

func times(n int) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return strconv.Itoa(n) + " times"
}

// listWaits writes the start of a schedule: "1 s, 2 s, 4 s".
func listWaits(schedule backoff.Schedule) string {
	const shown = 4
	var waits []string
	for _, wait := range schedule[:min(len(schedule), shown)] {
		waits = append(waits, duration(wait))
	}
	if len(schedule) > shown {
		waits = append(waits, "...")
	}
	return strings.Join(waits, ", ")
}

// failureOf names a failure in a sentence: "503", "a dropped connection".
func failureOf(a *attempt.Attempt) string {
	switch {
	case a.Outcome == timeline.Dropped:
		return "a dropped connection"
	case a.Outcome == timeline.Refused:
		return "a failure to connect"
	case a.Signal.InBody:
		return "an error inside a " + strconv.Itoa(int(a.Status))
	}
	return strconv.Itoa(int(a.Status))
}

// refills reports whether an unknown API's reset has been seen to be no least
// wait, as with a bucket that fills steadily.
func refills(call *analyze.Call, hint provider.Hint) bool {
	return hint.Source == provider.GuessedReset && slices.ContainsFunc(call.Honoured, func(h analyze.HonouredHint) bool { return h.Beaten })
}
