package provider

import (
	"net/http"
	"time"

	"retrylint/timeline"
)

var anthropicVoice = voice{
	name: "anthropic",
	hears: func(request *timeline.Request) bool {
		return anthropic.serves(request.Host) || request.Header.Has("anthropic-version")
	},
	refuse:  refuseAsAnthropic,
	succeed: succeedAsAnthropic,
	window: func(fault Fault, header http.Header) {
		fault.count(header, "anthropic-ratelimit-requests-%s", fault.deadline().Format(time.RFC3339))
	},
}

func refuseAsAnthropic(_ *timeline.Request, fault Fault, reply *Reply) {
	kind, message, details := "api_error", http.StatusText(reply.Status), ""
	switch fault.Kind {
	case RateLimited, WindowSpent:
		kind, message = "rate_limit_error", "This request would exceed the rate limit for your organization."
	case Unavailable:
		reply.Status, kind, message = statusOverloaded, "overloaded_error", "Overloaded"
	case OutOfQuota:
		kind, message = "rate_limit_error", "You have reached your API usage limits."
		details = `,"details":{"error_code":"enforced_spend_limit_reached"}`
	case TooLarge:
		kind = "request_too_large"
	}
	reply.Header.Set("Request-Id", "req_"+injectedID)
	reply.setBody(`{"type":"error","error":{"type":%s,"message":%s`+details+`},"request_id":"req_retrylint"}`, kind, message)
}

func succeedAsAnthropic(request *timeline.Request) Reply {
	model, stream := modelCall(request)
	message := fill(`{"id":"msg_retrylint","type":"message","role":"assistant","model":%s,"stop_sequence":null,`+
		`"usage":{"input_tokens":1,"output_tokens":1},`, model)
	switch segment := lastSegment(request.Path()); {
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
