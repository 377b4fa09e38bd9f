package provider

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"retrylint/timeline"
)

const (
	gitHubResourceField = "x-ratelimit-resource"
	gitHubRequestField  = "x-github-request-id"
)

var gitHub = dialect{
	name:        "GitHub",
	bodyDecides: []int{http.StatusForbidden},
	resets:      true,
	hosts:       []string{"api.github.com", "uploads.github.com", ".ghe.com"},
	marks:       []string{gitHubRequestField, gitHubResourceField, "x-github-media-type"},
	shape: func(a *answer) bool {
		message := gitHubMessage(a)
		return isSecondaryLimit(message) || strings.Contains(a.json("documentation_url").Str, "github.com") ||
			strings.HasPrefix(message, "API rate limit") && a.has("x-ratelimit-reset")
	},
	scope:  ScopeBucket,
	refine: refineGitHub,
}

func refineGitHub(a *answer, signal *Signal) {
	if a.status != http.StatusForbidden && a.status != http.StatusTooManyRequests {
		return
	}
	message, link := gitHubMessage(a), a.json("documentation_url").Str
	spent := a.field("x-ratelimit-remaining") == "0"
	switch {
	case isSecondaryLimit(message) || containsAny(link, "secondary-rate-limits", "abuse-rate-limits"):
		signal.throttle("secondary rate limit")
		signal.offer(a.windowHint(true, false))
		signal.offer(waitHint(Documented, time.Minute, "no hint: GitHub documents 60 s"))
	// The last request allowed shows 0 too, and may fail for its own reasons.
	case strings.Contains(message, "API rate limit"), spent && (message == "" || signal.Kind != Rejected):
		signal.throttle("primary rate limit")
		signal.Unconfirmed = a.json("errors.0.type").Str == "RATE_LIMIT"
	case signal.Hint.Source != NoHint:
		signal.throttle("secondary rate limit")
	default:
		a.doubtRejection(signal)
	}
	if a.bucket == "" {
		signal.Scope = ScopeEndpoint
	}
}

func gitHubMessage(a *answer) string {
	return cmp.Or(a.json("message").Str, a.json("errors.0.message").Str)
}

func isSecondaryLimit(message string) bool {
	return containsAny(message, "secondary rate", "abuse detection mechanism")
}

// isGitHubRateCheck recognises the one endpoint that draws on no limit.
func isGitHubRateCheck(request *timeline.Request) bool {
	return gitHubPath(request) == "/rate_limit"
}

// gitHubPath is the path without the prefix of Enterprise Server.
func gitHubPath(request *timeline.Request) string {
	return strings.TrimPrefix(request.Path(), "/api/v3")
}

// gitHubResource works out the resource when no response names it.
func gitHubResource(request *timeline.Request) string {
	switch path := gitHubPath(request); {
	case isGitHubRateCheck(request):
		return ""
	case path == "/search/code":
		return "code_search"
	case strings.HasPrefix(path, "/search/"):
		return "search"
	case isGraphQL(path):
		return "graphql"
	}
	return "core"
}

func isGitHubRequest(request *timeline.Request) bool {
	return gitHub.serves(request.Host) || request.Header.Has("x-github-api-version") ||
		strings.Contains(request.Header.Get("accept"), "vnd.github")
}
