package mockapi

import (
	"net/http"
	"strconv"

	"retrylint/provider"
	"retrylint/timeline"
)

// Notion's SDK retries by the code in the body, not by the status.
var notionResponder = Responder{
	name:     "notion",
	services: []provider.Service{provider.Notion},
	lacks:    lacksQuotaAndDates,
	refuse: func(_ *timeline.Request, _ Refusal, reply *Reply) {
		message := http.StatusText(reply.Status)
		code := snakeCase(message)
		if reply.Status == http.StatusTooManyRequests {
			code = "rate_limited"
		}
		reply.setBody(`{"object":"error","status":`+strconv.Itoa(reply.Status)+`,"code":%s,"message":%s}`, code, message)
	},
	succeed: func(call) Reply {
		return jsonReply(http.StatusOK, `{"object":"list","id":"retrylint","results":[],"has_more":false,"next_cursor":null}`)
	},
}
