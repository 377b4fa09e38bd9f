package provider

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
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
	document := strings.TrimSpace(request.Get("query").Str)
	queries, mutations := countOperations(document)
	return mutations == 0 && strings.HasSuffix(document, "}") && (queries > 0 || document[0] == '{')
}

// graphQLEffect tells queries from mutations, in one operation or a list.
func graphQLEffect(body string) Effect {
	request := gjson.Parse(body)
	if !request.IsArray() {
		return operationEffect(request)
	}
	effect := Reads
	for operation := range request.Values() {
		effect = max(effect, operationEffect(operation))
	}
	return effect
}

// operationEffect is Opaque for a document with both kinds of operation.
func operationEffect(operation gjson.Result) Effect {
	document := operation.Get("query").Str
	if document == "" {
		// A persisted query, or a body that was not kept.
		return Opaque
	}
	queries, mutations := countOperations(document)
	switch {
	case mutations == 0:
		return Reads
	case queries == 0:
		return Writes
	}
	return Opaque
}

// countOperations counts the definitions that start with each keyword.
func countOperations(document string) (queries, mutations int) {
	depth, starting := 0, true
	for line := range strings.Lines(document) {
		for i := 0; i < len(line) && line[i] != '#'; i++ {
			switch c := line[i]; {
			case c == '"':
				i += strings.IndexByte(line[i+1:], '"') + 1
			case c == '{':
				depth, starting = depth+1, false
			case c == '}':
				depth--
				starting = depth == 0
			case starting && c > ' ' && c != ',':
				starting = false
				if strings.HasPrefix(line[i:], "mutation") {
					mutations++
				} else if strings.HasPrefix(line[i:], "query") {
					queries++
				}
			}
		}
	}
	return queries, mutations
}

// graphQLError finds a throttle among the errors of a 200. Other errors come
// with partial data as often as not, and count as a success.
func graphQLError(body string) innerError {
	if !strings.Contains(body, `"errors"`) {
		return innerError{}
	}
	for _, failure := range gjson.Get(body, "errors").Array() {
		if isGraphQLThrottle(failure) {
			return innerError{status: http.StatusTooManyRequests, body: body}
		}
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
	return isSecondaryLimit(failure.Get("message").Str)
}
