package redact

import (
	"net/url"
	"strings"
)

// IsCredentialParam reports whether a query parameter says who is calling.
// Signatures and page tokens are secret too, but change from request to request.
func IsCredentialParam(name string) bool {
	return classify(unescapeName(name)) == credential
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
	credentialEndings = []string{
		"apikey", "accesskey", "accesskeyid", "appkey", "applicationkey", "authkey", "clientkey", "consumerkey",
		"developerkey", "licensekey", "privatekey", "secretkey", "servicekey", "sessionkey", "subscriptionkey", "userkey",
		"accesstoken", "apitoken", "apptoken", "authtoken", "bearertoken", "bottoken", "oauthtoken", "privatetoken",
		"sessiontoken", "usertoken", "authorization", "secret", "password", "passwd",
	}
	secretEndings = []string{
		"token", "key", "signature", "credential", "credentials", "assertion", "verifier", "passphrase", "passcode",
		"cookie", "sessionid", "sessid", "jwt", "hmac", "auth", "pwd", "devicecode", "authcode", "accesscode",
		"bearer", "samlresponse", "samlrequest", "tokenhint", "secretproof",
	}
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
	case endsInAny(folded, credentialEndings):
		return credential
	case endsInAny(folded, secretEndings):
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

func endsInAny(name []byte, endings []string) bool {
	for _, ending := range endings {
		// Every query field of every request comes here; few get past the first test.
		if start := len(name) - len(ending); start >= 0 && name[start] == ending[0] && string(name[start:]) == ending {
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
