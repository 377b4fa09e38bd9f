package mockapi

import (
	"net/http"
	"path"
	"time"

	"retrylint/provider"
	"retrylint/timeline"
)

var anthropicResponder = Responder{
	name:      "anthropic",
	services:  []provider.Service{provider.Anthropic},
	lacks:     lacksDates,
	wantsFile: func(request *timeline.Request) bool { return reads(request, "content", "results") },
	refuse:    refuseAsAnthropic,
	succeed:   succeedAsAnthropic,
	window: func(refusal Refusal, header http.Header) {
		refusal.count(header, "anthropic-ratelimit-requests-%s", refusal.deadline().Format(time.RFC3339))
	},
}

func refuseAsAnthropic(_ *timeline.Request, refusal Refusal, reply *Reply) {
	kind, message, details := "api_error", http.StatusText(reply.Status), ""
	switch refusal.Kind {
	case RateLimited, WindowSpent:
		kind, message = "rate_limit_error", "This request would exceed the rate limit for your organization."
	case Unavailable:
		reply.Status, kind, message = provider.StatusOverloaded, "overloaded_error", "Overloaded"
	case OutOfQuota:
		kind, message = "rate_limit_error", "You have reached your API usage limits."
		details = `,"details":{"error_code":"enforced_spend_limit_reached"}`
	case Unauthorized:
		kind, message = "authentication_error", "invalid x-api-key"
	case TooLarge:
		kind = "request_too_large"
	}
	reply.Header.Set("Request-Id", "req_"+injectedID)
	reply.setBody(`{"type":"error","error":{"type":%s,"message":%s`+details+`},"request_id":"req_retrylint"}`, kind, message)
}

func succeedAsAnthropic(c call) Reply {
	request := c.Request
	model, stream := modelCall(request)
	message := fill(`{"id":"msg_retrylint","type":"message","role":"assistant","model":%s,"stop_sequence":null,`+
		`"usage":{"input_tokens":1,"output_tokens":1},`, model)
	switch segment := path.Base(request.Path()); {
	case segment == "count_tokens":
		return jsonReply(http.StatusOK, `{"input_tokens":1}`)
	case segment != "messages":
		return jsonReply(http.StatusOK, `{"id":"retrylint","data":[],"has_more":false,"first_id":null,"last_id":null}`)
	case !stream:
		return jsonReply(http.StatusOK, message+`"content":[{"type":"text","text":"OK"}],"stop_reason":"end_turn"}`)
	}
	return streamReply(
		`{"type":"message_start","message":`+message+`"content":[],"stop_reason":null}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"OK"}}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"end_turn","stop_sequence":null},"usage":{"output_tokens":1}}`,
		`{"type":"message_stop"}`,
	)
}
