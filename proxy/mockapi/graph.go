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
	name:    "graph",
	service: provider.Graph,
	refuse: func(_ *timeline.Request, _ Refusal, reply *Reply) {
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

func isJSONBatch(request *timeline.Request) bool { return len(provider.BatchEntries(request)) > 0 }

// batchReply answers every item. With a refusal, the first is throttled.
func batchReply(request *timeline.Request, refusal *Refusal) Reply {
	var replies, failed []string
	hasFailed := func(id gjson.Result) bool { return slices.Contains(failed, strings.ToLower(id.String())) }
	for i, entry := range provider.BatchEntries(request) {
		status, hint, body := http.StatusOK, "", graphSuccess
		switch {
		case i == 0 && refusal != nil:
			status = http.StatusTooManyRequests
			if refusal.hinted() {
				hint = fill(`"Retry-After":%s,`, refusal.retryAfter())
			}
		case slices.ContainsFunc(entry.Get("dependsOn").Array(), hasFailed):
			status = http.StatusFailedDependency
		}
		if status != http.StatusOK {
			failed, body = append(failed, provider.BatchID(entry)), graphError(status)
		}
		replies = append(replies, fmt.Sprintf(`{"id":%s,"status":%d,"headers":{%s"Content-Type":"application/json"},"body":%s}`,
			fill("%s", entry.Get("id").String()), status, hint, body))
	}
	return jsonReply(http.StatusOK, `{"responses":[`+strings.Join(replies, ",")+`]}`)
}
