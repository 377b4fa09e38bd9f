package provider

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"retrylint/timeline"
)

const gitHubLimitsPage = "https://docs.github.com/rest/using-the-rest-api/rate-limits-for-the-rest-api"

var gitHubVoice = voice{
	name:    "github",
	hears:   isGitHubRequest,
	refuse:  refuseAsGitHub,
	succeed: succeedAsGitHub,
	window: func(fault Fault, header http.Header) {
		fault.count(header, "x-ratelimit-%s", strconv.FormatInt(fault.deadline().Unix(), 10))
		header.Set("X-Ratelimit-Used", strconv.Itoa(fault.Limit-fault.Remaining))
		header.Set(gitHubRequestField, injectedID)
	},
	noQuota:        true,
	documentedWait: time.Minute,
}

func refuseAsGitHub(request *timeline.Request, fault Fault, reply *Reply) {
	reply.Header.Set(gitHubRequestField, injectedID)
	reply.Header.Set(gitHubResourceField, cmp.Or(gitHubResource(request), "core"))
	const template, primary = `{"message":%s,"documentation_url":%s}`, "API rate limit exceeded for this token."
	switch {
	case fault.Kind == WindowSpent && isGraphQL(request.Path()):
		reply.Status = http.StatusOK
		reply.Header.Del("Retry-After")
		reply.setBody(`{"errors":[{"type":"RATE_LIMITED","message":%s}]}`, primary)
	case fault.Kind == WindowSpent:
		reply.Status = http.StatusForbidden
		reply.Header.Del("Retry-After")
		reply.setBody(template, primary, gitHubLimitsPage)
	case fault.Kind == RateLimited:
		reply.setBody(template, "You have exceeded a secondary rate limit.", gitHubLimitsPage+"#about-secondary-rate-limits")
	default:
		reply.setBody(`{"message":%s}`, http.StatusText(reply.Status))
	}
}

// succeedAsGitHub gives a list where the path names a collection, since typed
// clients refuse an object there.
func succeedAsGitHub(request *timeline.Request) Reply {
	path, status := gitHubPath(request), http.StatusOK
	body := `{"id":1,"number":1,"login":"retrylint","name":"retrylint"}`
	switch {
	case strings.HasPrefix(path, "/search/"):
		body = `{"total_count":0,"incomplete_results":false,"items":[]}`
	case request.Method == http.MethodPost:
		status = http.StatusCreated
	case request.Method == http.MethodGet && equalsAnyFold(lastSegment(path),
		"repos", "repositories", "issues", "pulls", "commits", "comments", "branches", "tags", "releases", "labels",
		"milestones", "events", "users", "orgs", "members", "teams", "collaborators", "contributors", "followers",
		"following", "stargazers", "starred", "forks", "gists", "reviews", "files", "hooks", "notifications"):
		body = `[]`
	}
	reply := jsonReply(status, body)
	reply.Header.Set(gitHubRequestField, injectedID)
	return reply
}
