package redact

import (
	"net/url"
	"slices"
	"strings"
)

// IsCredentialParam reports whether a query parameter says who is calling.
// Signatures and page tokens are secret too, but change from request to request.
func IsCredentialParam(name string) bool {
	return classify(unescapeName(name)) == credential
}

// IsCredentialHeader is the same for a header's name in lower case, whose last
// word decides. A tenant is no secret, but has a limit of its own.
func IsCredentialHeader(name string) bool {
	switch name {
	case "stripe-account", "x-tenant-id", "x-client-id":
		return true
	case "proxy-authorization":
		return false
	}
	word := name[strings.LastIndexAny(name, "-_")+1:]
	return word == "tenant" || classify(word) == credential && !isSingleUse(name)
}

// IsCredentialField is the same for a field of a body. Other secrets there,
// such as a password, are what is asked about and not who asks.
func IsCredentialField(name string) bool {
	var buffer [8]byte
	return len(name) <= len("api_key") && string(fold(buffer[:], name)) == "apikey"
}

// IsSessionCookie is the same for a cookie.
func IsSessionCookie(name string) bool {
	name = strings.ToLower(name)
	return containsAny(name, "sess", "sid", "auth", "token", "jwt", "user") && !isSingleUse(name)
}

// isSingleUse recognises the keys and tokens that belong to a request or a
// form, not to a caller.
func isSingleUse(name string) bool {
	return strings.HasPrefix(name, "sec-") || containsAny(name,
		"idempoten", "srf", "forgery", "verification", "request", "req-", "attempt", "retry", "call-", "nonce", "once", "one-time", "onetime",
		"trace", "span", "correlation", "transaction", "operation", "message", "dedup", "captcha", "challenge", "proof", "signature", "replay")
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// isSecretParam adds the names that are secret only in a URL, where OAuth
// and single sign-on put them.
func isSecretParam(name string) bool {
	switch name = strings.ToLower(unescapeName(name)); name {
	case "code", "ticket", "sid", "session", "hash", "tokens", "keys":
		return true
	}
	return isSecretName(name) || strings.Contains(name, "secret") || strings.Contains(name, "password")
}

func isSecretName(name string) bool { return classify(name) != ordinary }

func unescapeName(name string) string {
	if plain, err := url.QueryUnescape(name); err == nil {
		return plain
	}
	return name
}

type nameKind uint8

const (
	ordinary nameKind = iota
	// secret values must not be shown.
	secret
	// credential values are secret, and the same for all of a caller's requests.
	credential
)

// Names are compared in lower case and without punctuation, so that api_key,
// X-Api-Key and auth[apiKey] all end in "apikey".
var (
	credentialEndings = byLastLetter(
		"apikey", "accesskey", "accesskeyid", "appkey", "applicationkey", "authkey", "clientkey", "consumerkey",
		"developerkey", "licensekey", "privatekey", "secretkey", "servicekey", "sessionkey", "subscriptionkey", "userkey",
		"accesstoken", "apitoken", "apptoken", "authtoken", "bearertoken", "bottoken", "oauthtoken", "privatetoken",
		"sessiontoken", "usertoken", "authorization", "secret", "password", "passwd",
	)
	secretEndings = byLastLetter(
		"token", "key", "signature", "credential", "credentials", "assertion", "verifier", "passphrase", "passcode",
		"cookie", "sessionid", "sessid", "jwt", "hmac", "auth", "pwd", "devicecode", "authcode", "accesscode",
		"bearer", "samlresponse", "samlrequest", "tokenhint", "secretproof",
	)
)

func classify(name string) nameKind {
	var buffer [32]byte
	folded := fold(buffer[:], name)
	switch string(folded) {
	case "key", "token", "auth", "appid", "hapikey", "jwt", "bearer":
		return credential
	case "sig", "sign", "pass", "pw", "pin", "otp", "sas":
		return secret
	case "oauth", "sortkey", "partitionkey", "rowkey", "projectkey", "issuekey":
		return ordinary
	}
	switch {
	case credentialEndings.match(folded):
		return credential
	case secretEndings.match(folded):
		return secret
	}
	return ordinary
}

// fold fills the end of buffer with the last letters of name, in lower case.
func fold(buffer []byte, name string) []byte {
	start := len(buffer)
	for i := len(name) - 1; i >= 0 && start > 0; i-- {
		if isLetter(name[i]) {
			start--
			buffer[start] = name[i] | 0x20
		}
	}
	return buffer[start:]
}

// endings are filed by their last letter, since every header and query field
// of every request is held against them.
type endings ['z' - 'a' + 1][]string

func byLastLetter(words ...string) *endings {
	var filed endings
	for _, word := range words {
		last := word[len(word)-1] - 'a'
		filed[last] = append(filed[last], word)
	}
	return &filed
}

func (e *endings) match(folded []byte) bool {
	if len(folded) == 0 {
		return false
	}
	for _, ending := range e[folded[len(folded)-1]-'a'] {
		if start := len(folded) - len(ending); start >= 0 && string(folded[start:]) == ending {
			return true
		}
	}
	return false
}

func startsWithAny(s string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}
