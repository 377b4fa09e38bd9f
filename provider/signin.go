package provider

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"retrylint/timeline"
)

// tokenEndpoints are the paths that issue a short-lived token and do nothing else.
var tokenEndpoints = regexp.MustCompile(`(?i)(` + strings.Join([]string{
	`/(oauth2?|oidc|openid-connect)(/v[\d.]+)?/(token|access_token)`,
	`/(oauth2?(/v[\d.]+)?/(devicecode|device/code|device_authorization)|login/device/code)`,
	`^(/api/v3)?/app/installations/\d+/access_tokens`,
	`/serviceAccounts/[^/]+:generate(Access|Id)Token`,
	`/accounts:signInWith(Password|CustomToken)`,
	`^/v1/auth/(approle|aws|azure|cert|gcp|github|jwt|kubernetes|ldap|userpass)/login(/[^/]+)?`, // Vault
	`/v3/auth/tokens`, // OpenStack
	`/xrpc/com\.atproto\.server\.(create|refresh)Session`,
}, "|") + `)/?$`)

// loginEndpoints name no resource, so nothing is stored under one.
var loginEndpoints = regexp.MustCompile(`(?i)^(/(api|rest|v[\d.]+|auth|users?|accounts?))*/(log_?in|sign[_-]?in|authenticate|auth/token)/?$`)

// IsSignIn reports whether a request is known to ask for a token and change
// nothing. A path that merely ends in "token" may create a lasting credential
// or store a card, so this is a list of what is allowed.
func IsSignIn(request *timeline.Request) bool {
	path := request.Path()
	switch {
	case request.Method == http.MethodPut:
		return path == "/latest/api/token" && request.Header.Has("x-aws-ec2-metadata-token-ttl-seconds")
	case request.Method != http.MethodPost:
		return false
	case tokenEndpoints.MatchString(path), isAWSSignIn(awsOperationName(request)):
		return true
	case loginEndpoints.MatchString(path) && showsPassword(request):
		return true
	}
	return containsAny(strings.ToLower(lastSegment(path)), "token", "oauth", "login") && asksForGrant(request)
}

func asksForGrant(request *timeline.Request) bool {
	body := bodyParams(request)
	return body.has("grant_type") || body.has("grantType") || paramsOf(request.Query()).has("grant_type")
}

// showsPassword tells a login from a request for a link by mail or a code by text.
func showsPassword(request *timeline.Request) bool {
	return hasPrefixFold(request.Header.Get("authorization"), "basic ") ||
		slices.ContainsFunc([]string{"password", "client_secret", "clientSecret", "api_key", "apiKey"}, bodyParams(request).has)
}
