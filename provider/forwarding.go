package provider

import (
	"net/http"
	"strings"

	"retrylint/timeline"
)

// IsBatch reports whether the request is an OData batch.
func IsBatch(request *timeline.Request) bool { return isBatch(request.Method, request.Path()) }

// IsGRPC reports whether the request is a call in gRPC or gRPC-Web.
func IsGRPC(request *timeline.Request) bool { return isGRPC(request.Header.Get("content-type")) }

// MayWrite reports whether forwarding a request could change something. It is
// stricter than the request's Effect, which takes a POST to /query for a read:
// here a wrong guess would repeat a real write.
func MayWrite(request *timeline.Request, effect Effect) bool {
	switch {
	case request.Method == http.MethodGet, request.Method == http.MethodHead, request.Method == http.MethodOptions:
		return false
	case effect == SignsIn:
		return mayCreateToken(request.Path())
	case IsBatch(request), IsGraphQL(request.Path()):
		// The unread part of a body may hold a mutation.
		return effect != Reads || request.Body.Missing || request.Body.Cut
	}
	return true
}

// mayCreateToken tells /projects/7/access_tokens, which stores a credential on
// a resource, from signing in.
func mayCreateToken(path string) bool {
	return timeline.PathTemplate(path) != path && !containsAny(strings.ToLower(path), "oauth", "openid", "oidc", "/installations/")
}
