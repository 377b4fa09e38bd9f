package provider

import (
	"net/http"
	"strconv"
	"strings"

	"retrylint/timeline"
)

var genericVoice = voice{
	name:  "generic",
	hears: func(*timeline.Request) bool { return true },
	refuse: func(_ *timeline.Request, fault Fault, reply *Reply) {
		message := http.StatusText(reply.Status)
		code := strings.ReplaceAll(strings.ToLower(message), " ", "_")
		if fault.Kind == OutOfQuota {
			code, message = "insufficient_quota", "The quota is spent. Retrying will not help."
		}
		reply.setBody(`{"error":{"code":%s,"message":%s}}`, code, message)
	},
	succeed: func(*timeline.Request) Reply { return jsonReply(http.StatusOK, `{"ok":true}`) },
	window: func(fault Fault, header http.Header) {
		draftWindow(fault, header)
		fault.count(header, "x-ratelimit-%s", strconv.FormatInt(fault.deadline().Unix(), 10))
	},
}

func draftWindow(fault Fault, header http.Header) {
	fault.count(header, "ratelimit-%s", fault.seconds())
}

// tokenReply serves OAuth and GitHub App clients alike.
func tokenReply(request *timeline.Request) Reply {
	if lastSegment(request.Path()) == "access_tokens" {
		return jsonReply(http.StatusCreated,
			`{"token":"retrylint","expires_at":"2099-01-01T00:00:00Z","permissions":{},"repository_selection":"all"}`)
	}
	return jsonReply(http.StatusOK, `{"access_token":"retrylint","token_type":"Bearer","expires_in":3600}`)
}
