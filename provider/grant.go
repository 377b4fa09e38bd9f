package provider

import (
	"net/http"
	"strings"

	"retrylint/timeline"
)

// A Grant is the way in which a request asks for a token.
type Grant uint8

const (
	// NoGrant is any other request.
	NoGrant Grant = iota
	// SignIn may be a first token or a later one.
	SignIn
	// Refresh trades one token for the next.
	Refresh
)

// GrantOf reads a request that has this effect. It is looser than IsSignIn,
// since it lets nothing through: it only explains a new credential.
func GrantOf(request *timeline.Request, effect Effect) Grant {
	path := strings.TrimSuffix(request.Path(), "/")
	last := lastSegment(path)
	if effect == Reads && len(last) < len("token") {
		return NoGrant
	}
	switch namesRefresh := containsAny(last, "refresh", "Refresh", "renew", "reissue"); {
	case namesRefresh && containsAny(strings.ToLower(path), "auth", "token", "session", "jwt", "login"):
		return Refresh
	case effect == Reads:
		// Cloud metadata servers and container registries take a GET.
		if last == "token" {
			return SignIn
		}
		return NoGrant
	case effect != SignsIn && last != "refresh" && !equalsAnyFold(last, "token", "login", "signin", "sign-in", "authenticate", "session"):
		return NoGrant
	case request.Method == http.MethodDelete:
		return NoGrant
	case containsAny(request.Body.Text(), "refresh_token", "refreshToken"), strings.Contains(request.Query(), "refresh_token"):
		return Refresh
	}
	return SignIn
}
