package attempt

import (
	"cmp"
	"strings"

	"retrylint/redact"
	"retrylint/timeline"
)

// credentials tell callers apart. Each sum is independent of header order.
type credentials struct {
	// address is the sender's, and forwarded that of the user for whom it sends.
	address, forwarded string
	// subject stays the same when a token is refreshed; secret does not.
	subject, secret uint64
	// session counts only without another credential: servers set cookies on
	// their 429s, and a client that stores one is still the same caller.
	cookies string
	// headers and params say which names are credentials.
	headers, params nameMemo
}

func (c *credentials) caller() (caller, credential uint64) {
	if c.secret == 0 {
		c.readSessionCookies()
	}
	return Mix(digestOf(cmp.Or(c.forwarded, c.address)), c.subject), c.secret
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
	case name == "x-forwarded-for" || name == "x-real-ip" || name == "forwarded":
		// Behind a proxy, every user has the proxy's address.
		if c.forwarded == "" || name != "x-real-ip" {
			c.forwarded = originalClient(value)
		}
	case c.headers.ask(redact.IsCredentialHeader, name):
		c.addToken(value)
	}
}

// originalClient returns the first address of X-Forwarded-For or Forwarded,
// without its port. Later ones are proxies, which may differ between attempts.
func originalClient(list string) string {
	first, _, _ := strings.Cut(list, ",")
	if strings.Contains(first, "=") {
		_, first, _ = strings.Cut(strings.ToLower(first), "for=")
		first, _, _ = strings.Cut(first, ";")
	}
	address, _ := timeline.SplitHost(strings.Trim(first, `" `))
	return address
}

// readPath takes the token of Telegram's /bot123:abc/method.
func (c *credentials) readPath(path string) {
	if first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/"); redact.IsBotToken(first) {
		c.addSecret(first)
	}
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
		if redact.IsSessionCookie(name) {
			c.addToken(value)
		}
	}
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
