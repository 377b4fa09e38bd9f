package provider

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"retrylint/timeline"
)

var google = dialect{
	name:        "Google",
	source:      "google-api-python-client 2.193.0; googleapis/python-bigquery, retry.py; LibreTubeApp/LibreTube#2",
	bodyDecides: []int{http.StatusForbidden, http.StatusTooManyRequests},
	hosts:       []string{".googleapis.com"},
	shape:       isGoogleError,
	scope:       ScopeEndpoint,
	refine:      refineGoogle,
}

var gemini = dialect{
	name:        "Gemini",
	source:      "google-gemini/gemini-cli, googleQuotaErrors.ts; discuss.ai.google.dev topic 183654; a digest of Google's error reference",
	bodyDecides: []int{http.StatusTooManyRequests},
	hosts:       []string{"generativelanguage.googleapis.com", "aiplatform.googleapis.com"},
	shape: func(a *answer) bool {
		return inferencePathOf(a.request.Path()) != notInference && isGoogleError(a) ||
			lastSegment(a.request.Path()) == "interactions" && a.json.at("error", "code").Str == geminiDailyQuota
	},
	scope: ScopeBucket,
	refine: func(a *answer, signal *Signal) {
		a.modelScope(signal)
		refineGoogle(a, signal)
		switch {
		case a.status == http.StatusPaymentRequired:
			signal.stop("credits spent", ScopeHost)
		case a.json.at("error", "code").Str == geminiDailyQuota:
			signal.stop("daily quota spent", signal.Scope)
		}
	},
}

// geminiDailyQuota is a code of the Interactions API, whose codes are words.
const geminiDailyQuota = "quota_exceeded"

// googleError returns the error object, which streaming methods wrap in a list.
func googleError(a *answer) *gjson.Result {
	if failure := a.json.at("error"); failure.Exists() {
		return failure
	}
	return a.json.at("0", "error")
}

func isGoogleError(a *answer) bool {
	failure := googleError(a)
	return failure.IsObject() && failure.Get("code").Type == gjson.Number &&
		(failure.Get("status").Type == gjson.String || failure.Get("errors.0.reason").Exists())
}

func refineGoogle(a *answer, signal *Signal) {
	failure := googleError(a)
	// BigQuery gives its job limit with a 400.
	if a.status != http.StatusForbidden && a.status != http.StatusBadRequest && signal.Kind != Throttled {
		return
	}
	switch reason := failure.Get("errors.0.reason").Str; reason {
	case "rateLimitExceeded", "userRateLimitExceeded", "sharingRateLimitExceeded", "jobRateLimitExceeded":
		signal.throttle("rate limit")
	case "dailyLimitExceeded", "quotaExceeded":
		// On a 429 the same reasons are given for limits that soon pass.
		if a.status == http.StatusForbidden {
			signal.stop("quota spent", signal.Scope)
			// Only YouTube's quotaExceeded is known to be a daily one.
			signal.Unconfirmed = reason == "quotaExceeded" && !strings.HasPrefix(failure.Get("errors.0.domain").Str, "youtube")
		}
	case "":
		if a.status == http.StatusForbidden {
			a.doubtRejection(signal)
		}
	}
	for _, detail := range failure.Get("details").Array() {
		readGoogleDetail(detail, signal)
	}
	if signal.Kind == QuotaSpent {
		signal.Hint = Hint{} // retryDelay is for the minute's limit, whichever is spent
	}
}

// readGoogleDetail reads a google.rpc RetryInfo, QuotaFailure or ErrorInfo.
func readGoogleDetail(detail gjson.Result, signal *Signal) {
	delay := detail.Get("retryDelay").Str
	if wait, ok := parseDuration(delay); ok {
		signal.offer(waitHint(WaitField, wait, "retryDelay: "+shown(delay)))
	}
	for _, violation := range detail.Get("violations").Array() {
		if isDailyQuota(violation.Get("quotaId").Str) {
			signal.stop("daily quota spent", signal.Scope)
		}
	}
	switch reason := detail.Get("reason").Str; {
	case reason == "QUOTA_EXHAUSTED":
		signal.stop("quota spent", signal.Scope)
	case reason == "INSUFFICIENT_G1_CREDITS_BALANCE":
		signal.stop("credits spent", signal.Scope)
	case isDailyQuota(detail.Get("metadata.quota_limit").Str) && signal.Kind != QuotaSpent:
		signal.stop("daily quota spent", signal.Scope)
		signal.Unconfirmed = true
	case reason == "RATE_LIMIT_EXCEEDED" && signal.Kind != QuotaSpent:
		signal.throttle("rate limit")
	}
}

func isDailyQuota(id string) bool {
	return strings.Contains(id, "PerDay") || strings.Contains(id, "Daily")
}

func isGoogleRequest(request *timeline.Request) bool {
	return !isOpenAISDK(request) && (google.serves(request.Host) || request.Header.Has("x-goog-api-client") ||
		strings.HasSuffix(request.Path(), "enerateContent"))
}
