package mockapi

import (
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"retrylint/provider"
	"retrylint/timeline"
)

// DefaultTokenLife is short, so that a client's cache soon lets a made-up token go.
const DefaultTokenLife = 5 * time.Minute

// invalidToken is the challenge of RFC 6750 that has a client fetch a new token.
const invalidToken = `Bearer error="invalid_token"`

// wantsOAuthToken leaves out AWS, whose credentials have a form of their own.
func wantsOAuthToken(request *timeline.Request) bool {
	return request.Method == http.MethodPost && provider.AWSAction(request) == "" &&
		(provider.NewSet().Effect(request) == provider.SignsIn || provider.IsSignIn(request))
}

// newToken differs each time, as a client that signs in again expects.
func (c call) newToken() string { return injectedID + "-" + strconv.FormatInt(c.now.UnixMicro(), 36) }

func (c call) expiry() string { return c.now.Add(c.tokenLife).UTC().Format(time.RFC3339) }

func tokenReply(c call) Reply {
	switch name := path.Base(c.Path()); {
	case name == "access_tokens":
		return jsonReply(http.StatusCreated,
			fill(`{"token":%s,"expires_at":%s,"permissions":{},"repository_selection":"all"}`, c.newToken(), c.expiry()))
	case strings.HasSuffix(name, ":generateAccessToken"):
		return jsonReply(http.StatusOK, fill(`{"accessToken":%s,"expireTime":%s}`, c.newToken(), c.expiry()))
	}
	return jsonReply(http.StatusOK, fill(`{"access_token":%s,"token_type":"Bearer","expires_in":`, c.newToken())+wholeSeconds(c.tokenLife)+`}`)
}
