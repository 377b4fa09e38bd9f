package mockapi

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"retrylint/provider"
	"retrylint/timeline"
)

// graphSuccess passes for an entity and for an empty collection.
const graphSuccess = `{"id":"retrylint","displayName":"retrylint","value":[]}`

var graphResponder = Responder{
	name:     "graph",
	services: []provider.Service{provider.Graph},
	refuse: func(_ *timeline.Request, _ Refusal, reply *Reply) {
		reply.Header.Set("Request-Id", injectedID)
		reply.Body = GraphError(reply.Status).Body
		if reply.Status == http.StatusUnauthorized {
			reply.Header.Set("WWW-Authenticate", invalidToken)
		}
	},
	wantsFile: func(request *timeline.Request) bool { return reads(request, "content", "$value", "%24value") },
	succeed:   func(call) Reply { return jsonReply(http.StatusOK, graphSuccess) },
	window:    draftWindow,
	lacks:     lacksQuotaAndDates,
}

// GraphError is Microsoft Graph's reply for a status.
func GraphError(status int) Reply {
	text := http.StatusText(status)
	code := strings.ReplaceAll(text, " ", "")
	if status == http.StatusUnauthorized {
		code = "InvalidAuthenticationToken"
	}
	return jsonReply(status, fill(`{"error":{"code":%s,"message":%s,"innerError":{"request-id":"retrylint"}}}`, code, text))
}

func isJSONBatch(request *timeline.Request) bool { return len(provider.BatchEntries(request)) > 0 }

func throttleFirstItem(request *timeline.Request, refusal Refusal) Reply {
	throttled := false
	return BatchReply(request, func(gjson.Result) Reply {
		if throttled {
			return jsonReply(http.StatusOK, graphSuccess)
		}
		throttled = true
		reply := refusal.plain()
		reply.Body = GraphError(reply.Status).Body
		return reply
	})
}

// BatchReply is a 200 that answers each entry of a JSON batch. Those that
// depend on a failed one fail too, without being asked about.
func BatchReply(request *timeline.Request, answer func(entry gjson.Result) Reply) Reply {
	var replies, failed []string
	hasFailed := func(id gjson.Result) bool { return slices.Contains(failed, strings.ToLower(id.String())) }
	for _, entry := range provider.BatchEntries(request) {
		reply, hint := GraphError(http.StatusFailedDependency), ""
		if !slices.ContainsFunc(entry.Get("dependsOn").Array(), hasFailed) {
			reply = answer(entry)
		}
		if reply.Status != http.StatusOK {
			failed = append(failed, provider.BatchID(entry))
		}
		if wait := reply.Header.Get("Retry-After"); wait != "" {
			hint = fill(`"Retry-After":%s,`, wait)
		}
		replies = append(replies, fmt.Sprintf(`{"id":%s,"status":%d,"headers":{%s"Content-Type":"application/json"},"body":%s}`,
			fill("%s", entry.Get("id").String()), reply.Status, hint, reply.Body))
	}
	return jsonReply(http.StatusOK, `{"responses":[`+strings.Join(replies, ",")+`]}`)
}
