package provider

import (
	"net/http"
	"strings"

	"retrylint/timeline"
)

const formType = "application/x-www-form-urlencoded"

// describe reads what a request alone shows: its effect, its bucket, and the
// items if it is a batch.
func describe(request *timeline.Request, api *API) Reading {
	path := request.Path()
	reading := Reading{Effect: methodEffect(request.Method)}
	if isBulk(request.Method, path) {
		reading = describeBulk(request, path)
	} else if reading.Effect == Writes {
		reading = describeCall(request, path)
	}
	if reading.Effect > Repeatable && api != nil && api.SafeToRepeat != nil && api.SafeToRepeat(path) {
		reading.Effect = Repeatable
	}
	if reading.Bucket == "" {
		reading.Bucket = bucketOf(request, path)
	}
	return reading
}

func methodEffect(method string) Effect {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace, "QUERY", "SEARCH", "PROPFIND", "REPORT":
		return Reads
	case http.MethodPut, http.MethodDelete:
		return Repeatable
	}
	return Writes
}

// describeCall looks for signs that a POST or PATCH is not a plain write.
func describeCall(request *timeline.Request, path string) Reading {
	body := bodyText(request)
	switch {
	case request.Method != http.MethodPost:
		return Reading{Effect: Writes}
	case isBatch(request.Method, path):
		return describeBatch(request, path)
	case IsGraphQL(path):
		return Reading{Effect: graphQLEffect(body)}
	}
	if model, ok := inferenceModel(request, path); ok {
		return Reading{Effect: Repeatable, Bucket: intern(model)}
	}
	call := callFieldsOf(request.Header)
	switch {
	case isTelemetry(request):
		return Reading{Effect: Repeatable}
	case isGRPC(call.contentType):
		return Reading{Effect: Opaque}
	case call.awsSDK || call.awsTarget != "" || isAWSService(request.Host):
		return Reading{Effect: Repeatable, Bucket: awsOperation(call.awsTarget, body)}
	case call.partition != "" && !call.query:
		return Reading{Effect: Writes, Bucket: intern(path, call.partition)}
	case path == slackPost:
		return Reading{Effect: Writes, Bucket: intern(slackChannel(body))}
	case looksLikeSignIn(path, call.contentType, body):
		return Reading{Effect: SignsIn}
	case call.query || isSearch(path):
		return Reading{Effect: Reads}
	case call.conditional || strings.Contains(request.Query(), "ifGenerationMatch="), looksLikeGraphQLQuery(body):
		return Reading{Effect: Repeatable}
	case call.rpc || strings.Contains(body[:min(len(body), 256)], `"jsonrpc"`):
		return Reading{Effect: Opaque}
	}
	return Reading{Effect: Writes}
}

// callFields are the request fields that show what kind of call a POST is.
type callFields struct {
	contentType, awsTarget, partition string
	awsSDK, query, rpc                bool
	// conditional says that a precondition stops a repeat from taking effect.
	conditional bool
}

func callFieldsOf(header timeline.Header) (call callFields) {
	for name, value := range header.All() {
		switch name {
		case "content-type":
			call.contentType = value
		case "x-amz-target":
			call.awsTarget = value
		case "amz-sdk-invocation-id":
			call.awsSDK = true
		case "x-ms-documentdb-partitionkey":
			call.partition = value
		case "x-ms-documentdb-isquery":
			call.query = strings.EqualFold(value, "true")
		case "x-http-method-override":
			call.query = methodEffect(value) == Reads
		case "if-none-match":
			call.conditional = value == "*"
		case "connect-protocol-version", "soapaction":
			call.rpc = true
		}
	}
	return call
}

// looksLikeSignIn is enough to excuse a repeat. IsSignIn decides what is forwarded.
func looksLikeSignIn(path, contentType, body string) bool {
	switch lastSegment(path) {
	case "token", "access_token", "access_tokens", "login", "devicecode":
		return true
	}
	return strings.HasPrefix(contentType, formType) &&
		(strings.HasPrefix(body, "grant_type=") || strings.Contains(body, "&grant_type="))
}

// isSearch recognises reads that are sent as a POST, by the verb that ends the
// path: /search, /indexes/x:query, /api/users.list.
func isSearch(path string) bool {
	segment := lastSegment(path)
	switch verb := segment[strings.LastIndexAny(segment, ":.")+1:]; verb {
	case "search", "_search", "_msearch", "_mget", "_count", "query", "runQuery", "batchGet", "getByIds":
		return true
	case "list", "get", "info", "history", "replies":
		return verb != segment
	}
	return false
}

// bucketOf names the limit of a request by its address. A response that names
// the limit itself has the last word.
func bucketOf(request *timeline.Request, path string) string {
	switch first, rest := cutSegment(path); {
	case first == "v1.0" || first == "beta":
		return graphService(request.Method, rest)
	case first == "subscriptions" && resourceManager.serves(request.Host):
		return subscriptionBucket(request.Method, rest)
	case first == "v2" && request.Method == http.MethodGet && strings.Contains(rest, "/manifests/"):
		return dockerPulls
	}
	return ""
}
