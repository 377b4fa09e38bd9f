package provider

import (
	"net/http"
	"strconv"
	"strings"

	"retrylint/timeline"
)

var googleVoice = voice{
	name: "google",
	hears: func(request *timeline.Request) bool {
		return !isOpenAISDK(request) && (google.serves(request.Host) || request.Header.Has("x-goog-api-client") ||
			strings.HasSuffix(request.Path(), "enerateContent"))
	},
	refuse:  refuseAsGoogle,
	succeed: succeedAsGoogle,
}

func refuseAsGoogle(_ *timeline.Request, fault Fault, reply *Reply) {
	const detail = `{"@type":"type.googleapis.com/google.rpc.`
	status, details := "UNAVAILABLE", ""
	switch reply.Status {
	case http.StatusTooManyRequests:
		status = "RESOURCE_EXHAUSTED"
	case http.StatusRequestEntityTooLarge:
		status = "INVALID_ARGUMENT"
	}
	if fault.Kind == OutOfQuota {
		details = detail + `QuotaFailure","violations":[{"quotaId":"RequestsPerDayPerProject"}]}`
	} else if fault.hinted() {
		details = detail + `RetryInfo","retryDelay":"` + fault.seconds() + `s"}`
	}
	reply.setBody(`{"error":{"code":`+strconv.Itoa(reply.Status)+`,"message":%s,"status":%s,"details":[`+details+`]}}`,
		http.StatusText(reply.Status), status)
}

func succeedAsGoogle(request *timeline.Request) Reply {
	const content = `{"candidates":[{"index":0,"content":{"role":"model","parts":[{"text":"OK"}]},"finishReason":"STOP"}],` +
		`"usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":1,"totalTokenCount":2}}`
	switch colonVerb(request.Path()) {
	case ":generateContent":
		return jsonReply(http.StatusOK, content)
	case ":streamGenerateContent":
		if strings.Contains(request.Query(), "alt=sse") {
			return streamReply(content)
		}
		return jsonReply(http.StatusOK, "["+content+"]")
	}
	return jsonReply(http.StatusOK, `{}`)
}
