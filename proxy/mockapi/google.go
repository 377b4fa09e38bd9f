package mockapi

import (
	"net/http"
	"strconv"
	"strings"

	"retrylint/provider"
	"retrylint/timeline"
)

var googleResponder = Responder{
	name:     "google",
	services: []provider.Service{provider.Google},
	lacks:    lacksDates,
	wantsFile: func(request *timeline.Request) bool {
		// Cloud Storage's own host serves objects at /bucket/name.
		return isFetch(request) && (strings.Contains(request.Query(), "alt=media") || reads(request, "export") ||
			strings.HasSuffix(request.Host, "storage.googleapis.com") && !strings.HasPrefix(request.Path(), "/storage/"))
	},
	refuse:  refuseAsGoogle,
	succeed: succeedAsGoogle,
}

func refuseAsGoogle(_ *timeline.Request, refusal Refusal, reply *Reply) {
	const detail = `{"@type":"type.googleapis.com/google.rpc.`
	status, details := "UNAVAILABLE", ""
	switch reply.Status {
	case http.StatusTooManyRequests:
		status = "RESOURCE_EXHAUSTED"
	case http.StatusUnauthorized:
		status = "UNAUTHENTICATED"
		reply.Header.Set("WWW-Authenticate", invalidToken)
	case http.StatusRequestEntityTooLarge:
		status = "INVALID_ARGUMENT"
	}
	if refusal.Kind == OutOfQuota {
		details = detail + `QuotaFailure","violations":[{"quotaId":"RequestsPerDayPerProject"}]}`
	} else if refusal.hinted() {
		details = detail + `RetryInfo","retryDelay":"` + refusal.seconds() + `s"}`
	}
	reply.setBody(`{"error":{"code":`+strconv.Itoa(reply.Status)+`,"message":%s,"status":%s,"details":[`+details+`]}}`,
		http.StatusText(reply.Status), status)
}

func succeedAsGoogle(c call) Reply {
	request := c.Request
	const content = `{"candidates":[{"index":0,"content":{"role":"model","parts":[{"text":"OK"}]},"finishReason":"STOP"}],` +
		`"usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":1,"totalTokenCount":2}}`
	switch path := request.Path(); {
	case strings.HasSuffix(path, ":generateContent"):
		return jsonReply(http.StatusOK, content)
	case strings.HasSuffix(path, ":streamGenerateContent"):
		if strings.Contains(request.Query(), "alt=sse") {
			return streamReply(content)
		}
		return jsonReply(http.StatusOK, "["+content+"]")
	}
	return jsonReply(http.StatusOK, `{}`)
}
