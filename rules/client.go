package rules

import (
	"net/http"
	"strings"

	"retrylint/analyze"
	"retrylint/analyze/attempt"
	"retrylint/analyze/link"
	"retrylint/provider"
	"retrylint/sdk"
)

// inSDKLoop reports whether the traffic shows that a library's own loop made
// all these retries: by its marker, or else by its default schedule. A name in
// the User-Agent does not, as the user's loop sends the same.
func inSDKLoop(retries []link.Retry) (shown bool) {
	for _, r := range retries {
		client := r.Next.SDK
		switch {
		case r.Next.Counted || r.After.Counted:
			if !r.BySDK() {
				return false
			}
			shown = true
		case r.Next.CallID != 0:
			if r.Next.CallID != r.After.CallID {
				return false
			}
			shown = true
		case client.Command && r.Next.Connection != 0 && r.Next.Connection == r.After.Connection:
			shown = true
		case client.Skips429 && r.After.Status == http.StatusTooManyRequests:
			return false
		case r.After.Hinted() && r.Early() <= attempt.DefaultTolerance:
			// The server chose this wait, so it shows nothing.
		case !client.Waits.Allows(r.Number, r.Pause()):
			return false
		default:
			shown = shown || client.Waits.Suggests(r.Number, r.Pause())
		}
	}
	return shown
}

// fixesFor returns the library's settings that bear on these retries.
func fixesFor(retries []link.Retry) sdk.Fixes {
	failure := retries[0].After
	fixes := failure.SDK.Advice
	switch retrier, hooked := retrierOf(retries[0].Next); {
	case hooked && failure.SDK.Retrier != "" && retrier != failure.SDK.Retrier:
		// The loop is the program's own, and the library's settings have no say in it.
		return sdk.Fixes{}
	case retrier != "" && retrier == failure.SDK.Retrier, inSDKLoop(retries):
		fixes = failure.SDK.Fixes.Or(fixes)
	}
	source := failure.Signal.Hint.Source
	plain := source == provider.NoHint || source == provider.RetryAfterSeconds || source == provider.RetryAfterDate
	if fixes.PlainHTTP && (failure.Signal.InBody || !plain) {
		return sdk.Fixes{}
	}
	return fixes
}

// retrierOf names the library that a hook saw making a retry, if a hook saw it.
func retrierOf(retry *attempt.Attempt) (name string, hooked bool) {
	if retry.Code == nil || retry.Code.Context == nil {
		return "", false
	}
	return retry.Code.Context.Retrier, true
}

// onOwnJitter reports whether a library's loop, known to back off with jitter,
// chose all these waits. Its jitter may be too narrow to see.
func onOwnJitter(retries []link.Retry) bool { return retries[0].Next.SDK.Jitters && inSDKLoop(retries) }

// sdkShortfall names what the library itself does wrong, if it made the early retry.
func sdkShortfall(call *analyze.Call, early link.Retry) (cause, fix string) {
	hint := early.After.Signal.Hint
	field, _, _ := strings.Cut(strings.ToLower(hint.Text), ":")
	// One wait on a schedule may be chance, so the whole call must keep to it.
	ownLoop := early.BySDK() || inSDKLoop(call.Retries)
	return early.Next.SDK.Explain(sdk.EarlyRetry{
		Field: field, Hint: hint.Stated, Pause: early.Pause(), Status: int(early.After.Status), Path: early.After.Path(),
	}, ownLoop)
}

// withinSDKDefault reports whether a call is no longer than its library's own
// limit, and the user has set no other.
func withinSDKDefault(call *analyze.Call) bool {
	return call.Attempts <= call.First.SDK.Attempts && call.MaxAttempts == analyze.DefaultThresholds().MaxAttempts
}
