package mockapi

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"retrylint/provider"
	"retrylint/timeline"
)

var genericResponder = Responder{
	name:     "generic",
	services: []provider.Service{provider.Unknown},
	refuse: func(_ *timeline.Request, refusal Refusal, reply *Reply) {
		message := http.StatusText(reply.Status)
		code := snakeCase(message)
		switch refusal.Kind {
		case Unauthorized:
			reply.Header.Set("WWW-Authenticate", invalidToken)
		case OutOfQuota:
			code, message = "insufficient_quota", "The quota is spent. Retrying will not help."
		}
		reply.setBody(`{"error":{"code":%s,"message":%s}}`, code, message)
	},
	wantsFile: wantsNoJSON,
	succeed:   func(call) Reply { return jsonReply(http.StatusOK, `{"ok":true}`) },
	window: func(refusal Refusal, header http.Header) {
		draftWindow(refusal, header)
		refusal.count(header, "x-ratelimit-%s", strconv.FormatInt(refusal.deadline().Unix(), 10))
	},
}

func draftWindow(refusal Refusal, header http.Header) {
	refusal.count(header, "ratelimit-%s", refusal.seconds())
}

// graphQLReply answers one operation, or each of a list.
func graphQLReply(request *timeline.Request) Reply {
	const result = `{"data":{}}`
	if operations := gjson.ParseBytes(request.Body.Data); operations.IsArray() {
		return jsonReply(http.StatusOK, "["+strings.Join(slices.Repeat([]string{result}, len(operations.Array())), ",")+"]")
	}
	return jsonReply(http.StatusOK, result)
}
