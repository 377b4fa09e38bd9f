package mockapi

import (
	"net/http"
	"path"
	"strconv"
	"strings"

	"retrylint/provider"
	"retrylint/timeline"
)

var genericResponder = Responder{
	name:    "generic",
	service: provider.Unknown,
	refuse: func(_ *timeline.Request, refusal Refusal, reply *Reply) {
		message := http.StatusText(reply.Status)
		code := strings.ReplaceAll(strings.ToLower(message), " ", "_")
		if refusal.Kind == OutOfQuota {
			code, message = "insufficient_quota", "The quota is spent. Retrying will not help."
		}
		reply.setBody(`{"error":{"code":%s,"message":%s}}`, code, message)
	},
	succeed: func(*timeline.Request) Reply { return jsonReply(http.StatusOK, `{"ok":true}`) },
	window: func(refusal Refusal, header http.Header) {
		draftWindow(refusal, header)
		refusal.count(header, "x-ratelimit-%s", strconv.FormatInt(refusal.deadline().Unix(), 10))
	},
}

func draftWindow(refusal Refusal, header http.Header) {
	refusal.count(header, "ratelimit-%s", refusal.seconds())
}

// tokenReply serves OAuth and GitHub App clients alike.
func tokenReply(request *timeline.Request) Reply {
	if path.Base(request.Path()) == "access_tokens" {
		return jsonReply(http.StatusCreated,
			`{"token":"retrylint","expires_at":"2099-01-01T00:00:00Z","permissions":{},"repository_selection":"all"}`)
	}
	return jsonReply(http.StatusOK, `{"access_token":"retrylint","token_type":"Bearer","expires_in":3600}`)
}
