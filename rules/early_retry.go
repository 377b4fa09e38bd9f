package rules

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"retrylint/analyze"
	"retrylint/analyze/backoff"
	"retrylint/analyze/link"
	"retrylint/provider"
)

var earlyRetry = &analyze.Rule{
	ID:      "early-retry",
	Level:   analyze.Error,
	Summary: "A request is retried before the wait that the server asked for is over.",
	Why: "The server has said when it can take the request again. An attempt before then is refused, " +
		"still counts against the limit at many APIs, and uses up the client's attempts before the wait has passed. " +
		"GitHub may ban a client that keeps it up.",
	Quiet: "Retry-After: 0, a date in the past, a request that was already under way, and another worker's " +
		"identical request when later attempts account for both waits. A wait stated only in the body counts once the early " +
		"retry is refused again, and an unknown API's reset header does not count once a retry has succeeded before it.",
	Fix: "Wait at least as long as the server asks, counted from the arrival of its response.",
	Wrong: `if response.status_code == 429:
    time.sleep(1)`,
	Right: `if response.status_code == 429:
    hint = response.headers.get("Retry-After")
    time.sleep(Retry().parse_retry_after(hint) if hint else backoff(attempt))`,
	Source:  retryAfterSpec,
	OnWaits: true,
	Check:   checkEarlyRetry,
}

func checkEarlyRetry(call *analyze.Call) *analyze.Violation {
	early := call.Where(func(r link.Retry) bool {
		return r.Early() > call.Tolerance && r.After.Signal.Kind != provider.QuotaSpent
	})
	if len(early) == 0 {
		return nil
	}
	first := early[0]
	hint := first.After.Signal.Hint
	format := "Retried after %s, but the server asked for %s."
	if hint.Source == provider.Documented {
		format = "Retried after %s, but this limit is documented to need %s."
	}
	violation := blame(early, format, duration(first.Wait()), asked(hint))
	violation.Cause, violation.Fix = diagnoseEarly(call, early)
	if slices.ContainsFunc(early, provesWaitInBody) {
		violation.Confidence = max(violation.Confidence, min(analyze.Likely, analyze.ConfidenceIn(first.Link)))
	}
	return doubtIf(refills(call, hint), violation)
}

// provesWaitInBody reports whether a second refusal bears out a wait that only a body stated.
func provesWaitInBody(early link.Retry) bool {
	return early.After.Signal.Hint.Source == provider.Prose && early.Next.Signal.Kind.IsThrottle()
}

// diagnoseEarly names the likeliest cause, from the most telling sign down.
func diagnoseEarly(call *analyze.Call, early []link.Retry) (cause, fix string) {
	first := early[0]
	hint, waits := first.After.Signal.Hint, link.ScheduleOf(early)
	shortfall, remedy := sdkShortfall(call, first)
	// A wait like the early one may have been long enough only by chance.
	obeyed := slices.DeleteFunc(slices.Clone(call.Honoured), func(o analyze.HonouredHint) bool { return o.Beaten || backoff.Alike(o.Pause, first.Pause()) })
	// A library that was seen to make the retry does not mistake the unit.
	retrier, _ := retrierOf(first.Next)
	switch {
	case call.Poll:
		return "a poller keeps its pace whatever the response says.", "Hold the next poll until the wait is over."
	case first.Restarts():
		return "an outer loop calls again as soon as the SDK gives up.", "Let one layer retry, or make the outer loop wait for the last hint too."
	case shortfall != "":
		return shortfall, remedy
	case hint.Source == provider.Documented:
		return "the response has no Retry-After, so the client used its ordinary backoff.", "Wait at least " + duration(hint.Stated) + " after this response, and longer each time."
	case hint.Skew < 0 && -hint.Skew >= first.Early():
		return "the time is compared with the client's clock, which is " + duration(-hint.Skew) + " ahead of the server's.",
			"Subtract the response's Date header from the time, not the local clock."
	case retrier == "" && hint.Source == provider.RetryAfterSeconds && isThousandth(slices.Max(waits), hint.Stated) && !slices.ContainsFunc(obeyed, afterSeconds):
		return "Retry-After is in seconds and was used as milliseconds, or not at all.", "Wait at least Retry-After x 1000 ms."
	case hint.Source == provider.RetryAfterDate && (waits.Immediate() || only(obeyed, afterSeconds)):
		return "Retry-After is an HTTP-date here, and only its seconds form is parsed.", "Parse both forms of Retry-After: seconds and HTTP-date."
	case first.After.Status != http.StatusTooManyRequests && only(obeyed, after429):
		return "only 429 gets a wait, but this " + failureOf(first.After) + " is a throttle too.", "Obey the hint whatever the status."
	case looksCapped(waits, obeyed):
		return "shorter hints are obeyed, so the wait seems capped at " + duration(waits[0].Round(100*time.Millisecond)) + ".",
			"Never cut a hint short: wait it out, or give up if it is too long."
	}
	switch {
	case hint.IsReset():
		fix = "With nothing remaining, wait until the reset time. Check its unit."
	case hint.Source == provider.Prose:
		fix = "Read the wait from the error's body, and wait at least that long."
	}
	return ignoredFor(waits), cmp.Or(fixesFor(early).Hint, fix)
}

func afterSeconds(o analyze.HonouredHint) bool { return o.Source == provider.RetryAfterSeconds }
func after429(o analyze.HonouredHint) bool     { return o.Status == http.StatusTooManyRequests }

// only reports whether hints were obeyed, and all of them of one kind.
func only(obeyed []analyze.HonouredHint, kind func(analyze.HonouredHint) bool) bool {
	return len(obeyed) > 0 && !slices.ContainsFunc(obeyed, func(o analyze.HonouredHint) bool { return !kind(o) })
}

// looksCapped reports whether the waits stop at a round number that no obeyed hint passed.
func looksCapped(waits backoff.Schedule, obeyed []analyze.HonouredHint) bool {
	const overhead = 60 * time.Millisecond
	isRound := (waits[0] - waits[0].Round(time.Second/2)).Abs() <= overhead
	return isRound && (len(waits) == 1 || waits.Flat()) && only(obeyed, func(o analyze.HonouredHint) bool { return o.Hint <= waits[0] })
}

func isThousandth(pause, hint time.Duration) bool {
	return pause >= hint/1000 && backoff.Alike(pause, hint/1000)
}

func ignoredFor(waits backoff.Schedule) string {
	switch {
	case waits.Immediate():
		return "the hint is ignored and there is no wait at all."
	case waits.MostlyFlat():
		return "the hint is ignored for a fixed wait of " + duration(waits.Median()) + "."
	case len(waits) > 1 && slices.IsSorted(waits), waits[len(waits)-1] > 2*waits[0]:
		return "the hint is ignored for the client's own growing backoff."
	}
	return "the hint is ignored for a wait of the client's own."
}
