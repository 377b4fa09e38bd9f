package mockapi

import (
	"cmp"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"retrylint/provider"
	"retrylint/timeline"
)

const gitHubLimitsPage = "https://docs.github.com/rest/using-the-rest-api/rate-limits-for-the-rest-api"

var gitHubResponder = Responder{
	name:      "github",
	services:  []provider.Service{provider.GitHub},
	wantsFile: wantsGitHubFile,
	refuse:    refuseAsGitHub,
	succeed:   succeedAsGitHub,
	window: func(refusal Refusal, header http.Header) {
		refusal.count(header, "x-ratelimit-%s", strconv.FormatInt(refusal.deadline().Unix(), 10))
		header.Set("X-Ratelimit-Used", strconv.Itoa(refusal.Limit-refusal.Remaining))
		header.Set(provider.GitHubRequestField, injectedID)
	},
	lacks:          lacksQuotaAndDates,
	documentedWait: provider.GitHubSecondaryWait,
}

func refuseAsGitHub(request *timeline.Request, refusal Refusal, reply *Reply) {
	reply.Header.Set(provider.GitHubRequestField, injectedID)
	reply.Header.Set(provider.GitHubResourceField, cmp.Or(provider.GitHubResource(request), "core"))
	const template, primary = `{"message":%s,"documentation_url":%s}`, "API rate limit exceeded for this token."
	switch {
	case refusal.Kind == WindowSpent && provider.IsGraphQL(request.Path()):
		reply.Status = http.StatusOK
		reply.Header.Del("Retry-After")
		reply.setBody(`{"errors":[{"type":"RATE_LIMITED","message":%s}]}`, primary)
	case refusal.Kind == WindowSpent:
		reply.Status = http.StatusForbidden
		reply.Header.Del("Retry-After")
		reply.setBody(template, primary, gitHubLimitsPage)
	case refusal.Kind == RateLimited:
		reply.setBody(template, "You have exceeded a secondary rate limit.", gitHubLimitsPage+"#about-secondary-rate-limits")
	case refusal.Kind == Unauthorized:
		reply.setBody(template, "Bad credentials", "https://docs.github.com/rest")
	default:
		reply.setBody(`{"message":%s}`, http.StatusText(reply.Status))
	}
}

var gitHubCollections = []string{
	"repos", "repositories", "issues", "pulls", "commits", "comments", "branches", "tags", "releases", "labels",
	"milestones", "events", "users", "orgs", "members", "teams", "collaborators", "contributors", "followers",
	"following", "stargazers", "starred", "forks", "gists", "reviews", "files", "hooks", "notifications",
}

// succeedAsGitHub gives a list where the path names a collection, since typed
// clients refuse an object there.
func succeedAsGitHub(c call) Reply {
	request := c.Request
	endpoint, status := provider.GitHubPath(request), http.StatusOK
	body := `{"id":1,"number":1,"login":"retrylint","name":"retrylint"}`
	switch {
	case strings.HasPrefix(endpoint, "/search/"):
		body = `{"total_count":0,"incomplete_results":false,"items":[]}`
	case request.Method == http.MethodPost:
		status = http.StatusCreated
	case request.Method == http.MethodGet && slices.Contains(gitHubCollections, strings.ToLower(path.Base(endpoint))):
		body = `[]`
	}
	reply := jsonReply(status, body)
	reply.Header.Set(provider.GitHubRequestField, injectedID)
	return reply
}

func wantsGitHubFile(request *timeline.Request) bool {
	accept := request.Header.Get("accept")
	return reads(request, "zip", "logs", "tarball", "zipball", "readme") ||
		isFetch(request) && (hasSegment(request, "tarball", "zipball", "contents") || gitHubFileTypes.MatchString(accept))
}

var gitHubFileTypes = regexp.MustCompile(`\.(raw|diff|patch|html)\b|octet-stream`)
