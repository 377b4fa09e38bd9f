package analyze

import (
	"encoding/base64"
	"strings"

	"github.com/tidwall/gjson"

	"retrylint/redact"
)

// credentials tell callers apart. Each sum is independent of header order.
type credentials struct {
	address uint64
	// subject stays the same when a token is refreshed; secret does not.
	subject, secret uint64
	// session counts only without another credential: servers set cookies on
	// their 429s, and a client that stores one is still the same caller.
	cookies string
}

func (c *credentials) caller() (caller, credential uint64) {
	if c.secret == 0 {
		c.readSessionCookies()
	}
	return mix(c.address, c.subject), c.secret
}

func (c *credentials) readHeader(name, value string) {
	switch {
	case name == "authorization":
		c.readAuthorization(value)
	case name == "cookie":
		if c.cookies != "" {
			value = c.cookies + "; " + value
		}
		c.cookies = value
	case isCredentialHeader(name):
		c.addToken(value)
	}
}

// readPath takes the token of Telegram's /bot123:abc/method.
func (c *credentials) readPath(path string) {
	if first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/"); redact.IsBotToken(first) {
		c.addSecret(first)
	}
}

func isCredentialHeader(name string) bool {
	switch name[strings.LastIndexAny(name, "-_")+1:] {
	case "apikey", "auth", "authorization", "secret", "tenant":
		return name != "proxy-authorization"
	case "key":
		return !strings.Contains(name, "idempotency") && !strings.HasPrefix(name, "sec-")
	case "token":
		return !strings.Contains(name, "idempotency") && !strings.Contains(name, "srf")
	}
	return name == "stripe-account" || name == "x-tenant-id" || name == "x-client-id"
}

// readAuthorization takes the key's name from schemes that sign each request.
func (c *credentials) readAuthorization(value string) {
	scheme, token, found := strings.Cut(value, " ")
	if !found {
		token = value
	}
	if !strings.EqualFold(scheme, "bearer") {
		for _, label := range []string{"Credential=", "oauth_token=", "oauth_consumer_key=", "username=", "keyId=", "id="} {
			if _, rest, signed := strings.Cut(token, label); signed && strings.Contains(token, ",") {
				c.addSecret(rest[:strings.IndexAny(rest+",", ",/")])
				return
			}
		}
		if key, _, signed := strings.Cut(token, ":"); signed {
			token = key
		}
	}
	c.addToken(token)
}

func (c *credentials) readSessionCookies() {
	for rest := c.cookies; rest != ""; {
		var cookie string
		cookie, rest, _ = strings.Cut(rest, ";")
		name, value, _ := strings.Cut(cookie, "=")
		if isSessionCookie(strings.ToLower(name)) {
			c.addToken(value)
		}
	}
}

func isSessionCookie(name string) bool {
	for _, word := range []string{"sess", "sid", "auth", "token", "jwt", "user"} {
		if strings.Contains(name, word) {
			return !strings.Contains(name, "srf")
		}
	}
	return false
}

func (c *credentials) addSecret(secret string) {
	digest := digestOf(secret)
	c.subject += digest
	c.secret += digest
}

func (c *credentials) addToken(token string) {
	subject := jwtSubject(token)
	if subject == 0 {
		c.addSecret(token)
		return
	}
	c.subject += subject
	c.secret += digestOf(token)
}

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
			subject += mix(digestOf(name.Str), digestOf(value.Raw))
		}
		return true
	})
	return subject
}
