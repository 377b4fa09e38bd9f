package provider

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"retrylint/timeline"
)

// IsGraphQL reports whether a path is that of a GraphQL endpoint.
func IsGraphQL(path string) bool {
	return equalsAnyFold(lastSegment(path), "graphql", "graphql.json", "gql")
}

// looksLikeGraphQLQuery goes by the body alone, for a path that says nothing.
// That is enough to excuse a repeat, but not to forward it as a read.
func looksLikeGraphQLQuery(body string) bool {
	const nearStart = 128
	start := body[:min(len(body), nearStart)]
	if !strings.Contains(start, `"query"`) && !strings.Contains(start, `"operationName"`) {
		return false
	}
	request := gjson.Parse(body)
	for name := range request.All() {
		if !equalsAnyFold(name.Str, "query", "variables", "operationName", "extensions") {
			return false
		}
	}
	return documentEffect(request.Get("query").Str) == Reads
}

// graphQLEffect tells queries from mutations, in one operation or a list.
func graphQLEffect(body string) Effect {
	request := gjson.Parse(body)
	if !request.IsArray() {
		return documentEffect(request.Get("query").Str)
	}
	effect := Reads
	for operation := range request.Values() {
		effect = max(effect, documentEffect(operation.Get("query").Str))
	}
	return effect
}

// isReadOnlyGraphQL reports whether a POST shows all that it asks for, and
// that is queries alone.
func isReadOnlyGraphQL(request *timeline.Request) bool {
	body, isJSON := wholeJSON(request)
	switch {
	case !isWhole(request.Body):
		return false
	case isJSON:
		return !slices.ContainsFunc(body.Array(), func(operation gjson.Result) bool {
			document, _ := soleMember(operation, "query")
			return documentEffect(document.Str) != Reads || slices.ContainsFunc(storedOperationNames, func(name string) bool {
				return slices.ContainsFunc(members(operation, name), func(id gjson.Result) bool { return id.Type != gjson.Null })
			})
		})
	case strings.HasPrefix(request.Header.Get("content-type"), "application/graphql"):
		return documentEffect(bodyText(request)) == Reads
	}
	form := paramsOf(bodyText(request))
	return hasPrefixFold(request.Header.Get("content-type"), formType) && form.has("query") && !form.namesStoredOperation() &&
		!form.any("query", func(document string) bool { return documentEffect(document) != Reads })
}

// storedOperationNames are the keys that pick a persisted operation, which a
// server may run in place of the text beside it.
var storedOperationNames = []string{"id", "documentId", "doc_id", "queryId", "operationId"}

func (p params) namesStoredOperation() bool { return slices.ContainsFunc(storedOperationNames, p.has) }

// graphQLError finds a throttle among the errors of a 200. Other errors come
// with partial data as often as not, and count as a success.
func graphQLError(body string) innerError {
	if !strings.Contains(body, `"errors"`) {
		return innerError{}
	}
	if slices.ContainsFunc(gjson.Get(body, "errors").Array(), isGraphQLThrottle) {
		return innerError{status: http.StatusTooManyRequests, body: body}
	}
	return innerError{}
}

func isGraphQLThrottle(failure gjson.Result) bool {
	for _, path := range []string{"type", "code", "extensions.code"} {
		if equalsAnyFold(failure.Get(path).Str, "RATE_LIMITED", "RATE_LIMIT", "RATELIMITED", "RATE_LIMIT_EXCEEDED",
			"graphql_rate_limit", "TOO_MANY_REQUESTS", "THROTTLED", shopifyTooCostly) {
			return true
		}
	}
	message := failure.Get("message").Str
	return isSecondaryLimit(message) || strings.Contains(message, submittedTooQuickly)
}
