package rules

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"retrylint/analyze"
	"retrylint/analyze/attempt"
	"retrylint/analyze/backoff"
	"retrylint/analyze/link"
	"retrylint/provider"
	"retrylint/sdk"
	"retrylint/timeline"
)

// blame makes a fault of retries, as sure as the surest link among them.
func blame(retries []link.Retry, format string, args ...any) *analyze.Violation {
	violation := &analyze.Violation{Message: fmt.Sprintf(format, args...)}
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
	case signal.Hint.Source == provider.Prose:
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
	return doubtIf(!request.SameLimit || request.Retries > 0 || call.Gaps > 0, violation)
}

// fixesAfter returns the SDK's settings, unless they cannot act on this response.
func fixesAfter(failure *attempt.Attempt) sdk.Fixes {
	source := failure.Signal.Hint.Source
	plain := source == provider.NoHint || source == provider.RetryAfterSeconds || source == provider.RetryAfterDate
	if failure.SDK.Fixes.PlainHTTP && (failure.Signal.InBody || !plain) {
		return sdk.Fixes{}
	}
	return failure.SDK.Fixes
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
	case a.Signal.InBody:
		return "an error inside a " + strconv.Itoa(int(a.Status))
	}
	return strconv.Itoa(int(a.Status))
}

// onOwnJitter reports whether a recognised SDK's loop, known to back off with
// jitter, chose all these waits. Its jitter may be too narrow to see.
func onOwnJitter(retries []link.Retry) bool {
	for _, retry := range retries {
		if !retry.Next.SDK.Jitters || retry.Next.Counted && !retry.BySDK() {
			return false
		}
	}
	// An SDK with no counter is given the benefit only while it looks like itself.
	schedule := link.ScheduleOf(retries)
	return retries[0].BySDK() || !schedule.Flat()
}
