package attempt

import (
	"encoding/base64"
	"strings"

	"github.com/tidwall/gjson"
)

// jwtSubject digests whom a JWT speaks for, or gives 0 for any other token.
func jwtSubject(token string) (subject uint64) {
	if !strings.HasPrefix(token, "eyJ") {
		return 0
	}
	_, rest, _ := strings.Cut(token, ".")
	payload, _, _ := strings.Cut(rest, ".")
	claims, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(payload, "="))
	if err != nil {
		return 0
	}
	gjson.ParseBytes(claims).ForEach(func(name, value gjson.Result) bool {
		switch name.Str {
		case "iat", "exp", "nbf", "jti", "nonce", "auth_time", "uti", "aio", "rh", "sid", "at_hash":
		default:
			subject += Mix(digestOf(name.Str), digestOf(value.Raw))
		}
		return true
	})
	return subject
}
