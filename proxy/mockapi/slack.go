package mockapi

import (
	"net/http"

	"retrylint/provider"
	"retrylint/timeline"
)

var slackResponder = Responder{
	name:     "slack",
	services: []provider.Service{provider.Slack},
	// A 429 always has its hint, and a bad token gets a 200.
	lacks: func(request *timeline.Request, refusal Refusal) bool {
		return lacksQuotaAndDates(request, refusal) || refusal.Kind == Unauthorized || refusal.Kind == RateLimited && !refusal.hinted()
	},
	refuse: func(_ *timeline.Request, refusal Refusal, reply *Reply) {
		code := "service_unavailable"
		switch refusal.Kind {
		case RateLimited, WindowSpent:
			code = "ratelimited"
		case TooLarge:
			code = "request_too_large"
		}
		reply.Header.Set("X-Slack-Req-Id", injectedID)
		reply.setBody(`{"ok":false,"error":%s}`, code)
	},
	wantsFile: func(request *timeline.Request) bool { return isFetch(request) && !hasSegment(request, "api") },
	succeed: func(call) Reply {
		return jsonReply(http.StatusOK, `{"ok":true,"ts":"1.000001","channels":[],"members":[],"messages":[]}`)
	},
}
