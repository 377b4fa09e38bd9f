package provider

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"retrylint/timeline"
)

// graphSuccess passes for an entity and for an empty collection.
const graphSuccess = `{"id":"retrylint","displayName":"retrylint","value":[]}`

var graphVoice = voice{
	name: "graph",
	hears: func(request *timeline.Request) bool {
		return graph.serves(request.Host) || sharePoint.serves(request.Host) ||
			strings.HasPrefix(request.Header.Get("sdkversion"), "graph-") || isJSONBatch(request)
	},
	refuse: func(_ *timeline.Request, _ Fault, reply *Reply) {
		reply.Header.Set("Request-Id", injectedID)
		reply.Body = []byte(graphError(reply.Status))
	},
	succeed: func(*timeline.Request) Reply { return jsonReply(http.StatusOK, graphSuccess) },
	window:  draftWindow,
	noQuota: true,
}

func graphError(status int) string {
	text := http.StatusText(status)
	return fill(`{"error":{"code":%s,"message":%s,"innerError":{"request-id":"retrylint"}}}`, strings.ReplaceAll(text, " ", ""), text)
}

func isJSONBatch(request *timeline.Request) bool {
	if !IsBatch(request) {
		return false
	}
	entries, _ := batchRequests(request)
	return len(entries) > 0
}

// batchReply answers every item. With a fault, the first is throttled.
func batchReply(request *timeline.Request, fault *Fault) Reply {
	var replies, failed []string
	hasFailed := func(id gjson.Result) bool { return slices.Contains(failed, strings.ToLower(id.String())) }
	entries, _ := batchRequests(request)
	for i, entry := range entries {
		status, hint, body := http.StatusOK, "", graphSuccess
		switch {
		case i == 0 && fault != nil:
			status = http.StatusTooManyRequests
			if fault.hinted() {
				hint = fill(`"Retry-After":%s,`, fault.retryAfter())
			}
		case slices.ContainsFunc(entry.Get("dependsOn").Array(), hasFailed):
			status = http.StatusFailedDependency
		}
		if status != http.StatusOK {
			failed, body = append(failed, batchID(entry)), graphError(status)
		}
		replies = append(replies, fmt.Sprintf(`{"id":%s,"status":%d,"headers":{%s"Content-Type":"application/json"},"body":%s}`,
			fill("%s", entry.Get("id").String()), status, hint, body))
	}
	return jsonReply(http.StatusOK, `{"responses":[`+strings.Join(replies, ",")+`]}`)
}
