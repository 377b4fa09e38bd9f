package mockapi

import (
	"cmp"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"retrylint/provider"
	"retrylint/timeline"
)

var openAIResponder = Responder{
	name:     "openai",
	services: []provider.Service{provider.OpenAI, provider.OpenAICompatible},
	lacks: func(request *timeline.Request, refusal Refusal) bool {
		return refusal.AsDate && provider.ServiceOf(request) == provider.OpenAI
	},
	wantsFile: func(request *timeline.Request) bool {
		return reads(request, "content") || strings.HasSuffix(request.Path(), "/audio/speech")
	},
	refuse:  refuseAsOpenAI,
	succeed: succeedAsOpenAI,
	window: func(refusal Refusal, header http.Header) {
		refusal.count(header, "x-ratelimit-%s-requests", refusal.Wait.Round(time.Millisecond).String())
	},
}

func refuseAsOpenAI(_ *timeline.Request, refusal Refusal, reply *Reply) {
	message, kind, code := http.StatusText(reply.Status), "server_error", "server_error"
	switch refusal.Kind {
	case RateLimited, WindowSpent:
		message, kind, code = "Rate limit reached on requests per min (RPM).", "requests", "rate_limit_exceeded"
	case Unavailable:
		message, kind, code = "The server is overloaded.", "service_unavailable_error", "server_is_overloaded"
	case OutOfQuota:
		message, kind, code = "You exceeded your current quota.", "insufficient_quota", "insufficient_quota"
	case Unauthorized:
		message, kind, code = "Incorrect API key provided.", "invalid_request_error", "invalid_api_key"
	case TooLarge:
		kind, code = "invalid_request_error", "request_too_large"
	}
	reply.setBody(`{"error":{"message":%s,"type":%s,"param":null,"code":%s}}`, message, kind, code)
	if refusal.hinted() && !refusal.AsDate && refusal.Wait%time.Second != 0 {
		reply.Header.Set("Retry-After-Ms", refusal.milliseconds())
	}
}

// modelCall reads which model a request names and whether it wants a stream.
func modelCall(request *timeline.Request) (model string, stream bool) {
	body := request.Body.Data
	return cmp.Or(gjson.GetBytes(body, "model").Str, injectedID),
		gjson.GetBytes(body, "stream").Bool() || provider.IsEventStream(request.Header.Get("accept"))
}

func succeedAsOpenAI(c call) Reply {
	request := c.Request
	model, stream := modelCall(request)
	switch path.Base(request.Path()) {
	case "completions":
		return completionReply(model, stream)
	case "responses":
		return responseReply(model, stream)
	case "embeddings":
		return embeddingReply(model, gjson.ParseBytes(request.Body.Data))
	}
	return jsonReply(http.StatusOK, `{"id":"retrylint","object":"list","created":0,"data":[],"has_more":false,"results":[],"text":"OK"}`)
}

func completionReply(model string, stream bool) Reply {
	const (
		head    = `{"id":"chatcmpl-retrylint","object":%s,"created":0,"model":%s,`
		choice  = `"choices":[{"index":0,%s:{"role":"assistant","content":"OK"},"text":"OK","finish_reason":"stop"}],`
		usage   = `"usage":{"prompt_tokens":1,"completion_tokens":1,"total_tokens":2}}`
		message = head + choice + usage
	)
	if stream {
		return streamReply(fill(message, "chat.completion.chunk", model, "delta"), "[DONE]")
	}
	return jsonReply(http.StatusOK, fill(message, "chat.completion", model, "message"))
}

func responseReply(model string, stream bool) Reply {
	const (
		head  = `{"id":"resp_retrylint","object":"response","created_at":0,"model":%s,"status":%s,"tools":[],"output":`
		item  = `{"id":"msg_retrylint","type":"message","role":"assistant","status":"completed","content":`
		place = `"item_id":"msg_retrylint","output_index":0,"content_index":0`
	)
	done := fill(head, model, "completed") + `[` + item + `[{"type":"output_text","text":"OK","annotations":[]}]}],` +
		`"usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}`
	if !stream {
		return jsonReply(http.StatusOK, done)
	}
	return streamReply(
		`{"type":"response.created","sequence_number":0,"response":`+fill(head, model, "in_progress")+`[]}}`,
		`{"type":"response.output_item.added","sequence_number":1,"output_index":0,"item":`+item+`[]}}`,
		`{"type":"response.content_part.added","sequence_number":2,`+place+`,"part":{"type":"output_text","text":"","annotations":[]}}`,
		`{"type":"response.output_text.delta","sequence_number":3,`+place+`,"delta":"OK","logprobs":[]}`,
		`{"type":"response.completed","sequence_number":4,"response":`+done+`}`,
	)
}

// embeddingReply has one vector for each input, in the encoding asked for.
func embeddingReply(model string, request gjson.Result) Reply {
	vector := `[1.0]`
	if request.Get("encoding_format").Str == "base64" {
		vector = `"AACAPw=="`
	}
	inputs := request.Get("input").Array()
	if len(inputs) == 0 || inputs[0].Type == gjson.Number {
		// A list of numbers is the tokens of one input.
		inputs = make([]gjson.Result, 1)
	}
	data := make([]string, len(inputs))
	for i := range data {
		data[i] = `{"object":"embedding","index":` + strconv.Itoa(i) + `,"embedding":` + vector + `}`
	}
	return jsonReply(http.StatusOK, fill(`{"object":"list","model":%s,"usage":{"prompt_tokens":1,"total_tokens":1},`, model)+
		`"data":[`+strings.Join(data, ",")+`]}`)
}
