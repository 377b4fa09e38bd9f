package provider

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"retrylint/timeline"
)

// GitHubSecondaryWait is the wait that GitHub documents for a secondary limit without a hint.
const GitHubSecondaryWait = time.Minute

// Fields that only GitHub sends.
const (
	GitHubResourceField = "x-ratelimit-resource"
	GitHubRequestField  = "x-github-request-id"
)

// submittedTooQuickly comes as a validation error, but passes.
const submittedTooQuickly = "was submitted too quickly"

var gitHub = dialect{
	name:        "GitHub",
	source:      "github/docs, rate limits for the REST and GraphQL APIs; cli/cli#4801",
	bodyDecides: []int{http.StatusForbidden},
	resets:      true,
	hosts:       []string{"api.github.com", "uploads.github.com", ".ghe.com"},
	marks:       []string{GitHubRequestField, GitHubResourceField, "x-github-media-type"},
	shape: func(a *answer) bool {
		message := gitHubMessage(a)
		return isSecondaryLimit(message) || strings.Contains(a.body, submittedTooQuickly) || strings.Contains(a.json.at("documentation_url").Str, "github.com") ||
			strings.HasPrefix(message, "API rate limit") && a.has("x-ratelimit-reset")
	},
	scope:  ScopeBucket,
	refine: refineGitHub,
}

func refineGitHub(a *answer, signal *Signal) {
	if strings.Contains(a.body, submittedTooQuickly) {
		signal.throttle("content creation limit")
		signal.Scope = ScopeEndpoint
		return
	}
	if a.status != http.StatusForbidden && a.status != http.StatusTooManyRequests {
		return
	}
	message, link := gitHubMessage(a), a.json.at("documentation_url").Str
	spent := a.field("x-ratelimit-remaining") == "0"
	switch {
	case isSecondaryLimit(message) || containsAny(link, "secondary-rate-limits", "abuse-rate-limits"):
		signal.throttle("secondary rate limit")
		signal.offer(a.windowHint(true, false))
		signal.offer(waitHint(Documented, GitHubSecondaryWait, "no hint: GitHub documents 60 s"))
	// The last request allowed shows 0 too, and may fail for its own reasons.
	case strings.Contains(message, "API rate limit"), spent && (message == "" || signal.Kind != Rejected):
		signal.throttle("primary rate limit")
		signal.Unconfirmed = a.json.at("errors", "0", "type").Str == "RATE_LIMIT"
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
	return cmp.Or(a.json.at("message").Str, a.json.at("errors", "0", "message").Str)
}

func isSecondaryLimit(message string) bool {
	return containsAny(message, "secondary rate", "abuse detection mechanism")
}

// isGitHubRateCheck recognises the one endpoint that draws on no limit.
func isGitHubRateCheck(request *timeline.Request) bool {
	return GitHubPath(request) == "/rate_limit"
}

// GitHubPath is the path without the prefix of Enterprise Server.
func GitHubPath(request *timeline.Request) string {
	return strings.TrimPrefix(request.Path(), "/api/v3")
}

// GitHubResource works out the limit that a request draws on, when no response names it.
func GitHubResource(request *timeline.Request) string {
	switch path := GitHubPath(request); {
	case isGitHubRateCheck(request):
		return ""
	case path == "/search/code":
		return "code_search"
	case strings.HasPrefix(path, "/search/"):
		return "search"
	case IsGraphQL(path):
		return "graphql"
	}
	return "core"
}

func isGitHubRequest(request *timeline.Request) bool {
	return gitHub.serves(request.Host) || request.Header.Has("x-github-api-version") ||
		strings.Contains(request.Header.Get("accept"), "vnd.github")
}
