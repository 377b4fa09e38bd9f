package provider

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"retrylint/timeline"
)

// An inferencePath says how surely a path calls a language model.
type inferencePath uint8

const (
	notInference inferencePath = iota
	// maybeInference is a path such as /messages, which other APIs have too.
	maybeInference
	surelyInference
)

func inferencePathOf(path string) inferencePath {
	segment := lastSegment(path)
	switch segment[strings.LastIndexByte(segment, ':')+1:] {
	case "embeddings", "count_tokens", "moderations", "generateContent", "streamGenerateContent", "embedContent",
		"batchEmbedContents", "countTokens", "rawPredict", "streamRawPredict", "converse", "converse-stream",
		"invoke-with-response-stream":
		return surelyInference
	case "completions", "generations", "edits", "speech", "transcriptions", "translations":
		if containsAny(path, "/chat/", "/images/", "/audio/") {
			return surelyInference
		}
		return maybeInference
	case "messages", "responses", "complete", "chat", "generate", "embed", "rerank", "predict", "invoke", "interactions":
		return maybeInference
	}
	return notInference
}

// inferenceModel reports whether a POST calls a model, and which if it shows.
func inferenceModel(request *timeline.Request, path string) (model string, ok bool) {
	kind := inferencePathOf(path)
	if kind == notInference {
		return "", false
	}
	if lastSegment(path) == "count_tokens" {
		// Counting has a limit of its own, whatever the model.
		return "count_tokens", true
	}
	if model = modelInPath(path); model == "" {
		model = gjson.Get(request.Body.Text(), "model").Str
	}
	return model, model != "" || kind == surelyInference || openAI.serves(request.Host) || gemini.serves(request.Host) ||
		request.Header.Has("anthropic-version") || isOpenAISDK(request)
}

// modelInPath reads the paths of Google, Bedrock and Azure.
func modelInPath(path string) string {
	if verb := colonVerb(path); verb != "" {
		return strings.TrimSuffix(lastSegment(path), verb)
	}
	if strings.HasPrefix(path, "/model/") {
		return segmentAfter(path, "/model/")
	}
	return segmentAfter(path, "/openai/deployments/")
}

// colonVerb returns the method that Google appends to a name, as in
// gemini-pro:countTokens, with its colon.
func colonVerb(path string) string {
	segment := lastSegment(path)
	if colon := strings.LastIndexByte(segment, ':'); colon >= 0 {
		return segment[colon:]
	}
	return ""
}

// modelScope narrows a limit that is kept per model to the endpoint, for a
// request that calls no model.
func (a *answer) modelScope(signal *Signal) {
	if inferencePathOf(a.request.Path()) == notInference {
		signal.Scope = ScopeEndpoint
	}
}

// IsEventStream reports whether a media type is that of server-sent events.
func IsEventStream(contentType string) bool { return hasPrefixFold(contentType, "text/event-stream") }

// streamError finds the error event that ended a stream of server-sent events.
func streamError(tail string) innerError {
	if !strings.Contains(tail, `"error"`) {
		return innerError{}
	}
	for line := range strings.Lines(tail) {
		data, isData := strings.CutPrefix(line, "data:")
		if !isData {
			continue
		}
		switch event := gjson.Parse(data); {
		case event.Get("error").IsObject():
			return innerError{status: streamStatus(event.Get("error")), body: data}
		case event.Get("response.error").IsObject():
			return innerError{status: streamStatus(event.Get("response.error")), body: event.Get("response").Raw}
		case event.Get("type").Str == "error":
			return innerError{status: streamStatus(event), body: `{"error":` + data + `}`}
		}
	}
	return innerError{}
}

// streamStatus is the status that an error would have had before the stream began.
func streamStatus(failure gjson.Result) int {
	code := failure.Get("code")
	if status := int(code.Int()); status >= http.StatusBadRequest && status < 600 {
		return status
	}
	for _, name := range []string{code.Str, failure.Get("type").Str} {
		switch name {
		case "rate_limit_error", "rate_limit_exceeded", "too_many_requests", "slow_down", "insufficient_quota",
			usageLimitReached, geminiDailyQuota:
			return http.StatusTooManyRequests
		case "overloaded_error", "server_is_overloaded", "service_unavailable_error":
			return http.StatusServiceUnavailable
		case "invalid_request_error":
			return http.StatusBadRequest
		}
	}
	return http.StatusInternalServerError
}

func isOpenAISDK(request *timeline.Request) bool {
	return strings.Contains(request.Header.Get("user-agent"), "OpenAI/")
}
