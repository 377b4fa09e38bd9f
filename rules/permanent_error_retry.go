package rules

import (
	"net/http"
	"slices"
	"time"

	"retrylint/analyze"
	"retrylint/analyze/link"
	"retrylint/provider"
)

// revisitPause is a pause after which a browser's repeat may be a person's
// next page view.
const revisitPause = 3 * time.Second

var permanentErrorRetry = &analyze.Rule{
	ID:      "permanent-error-retry",
	Level:   analyze.Warning,
	Summary: "The same request is repeated after an error that it will meet again.",
	Why: "A 400, 401, 413, 422 or a 403 for lack of permission is about the request or its credential. " +
		"Sending it unchanged only delays the report, and repeated 401s can lock an account.",
	Quiet: "404 and 409, a single repeat, a refreshed token, a 401 that is answered with a credential, and OAuth's authorization_pending.",
	Fix:   "Retry only what can pass: throttles, 5xx and network errors.",
	Wrong: `if not response.ok:
    retry()`,
	Right: `if response.status_code in (408, 429, 500, 502, 503, 504):
    retry()
response.raise_for_status()`,
	Source: analyze.Source{Title: "RFC 9110, section 15.5: Client Error 4xx", URL: "https://www.rfc-editor.org/rfc/rfc9110#section-15.5"},
	Check:  checkPermanentErrorRetry,
}

func checkPermanentErrorRetry(call *analyze.Call) *analyze.Violation {
	repeats := call.Where(func(r link.Retry) bool {
		unchanged := r.Next.Credential == r.After.Credential && r.Next.Body == r.After.Body
		// A repeat that succeeds had something new in it, such as a signature.
		return r.After.Signal.Kind == provider.Rejected && unchanged && !r.Next.Succeeded()
	})
	if len(repeats) < max(call.PermanentRepeats, 1) {
		return nil
	}
	violation := blame(repeats, "The same request was repeated %s after %s, which waiting does not change.",
		times(len(repeats)), failureOf(repeats[0].After))
	violation.Fix = fixesFor(repeats).Permanent
	byHand := call.First.SDK.Browser && slices.Min(link.ScheduleOf(repeats)) > revisitPause
	// The SDK knew a passing error that we did not.
	passed := call.Last().Succeeded() && call.Retries[len(call.Retries)-1].BySDK()
	// As many successes as 401s are workers that each met the expiry once.
	refreshed := call.First.Status == http.StatusUnauthorized && call.Renewals > len(repeats)
	return doubtIf(call.Poll || refreshed || passed || byHand, violation)
}
