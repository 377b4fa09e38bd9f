package redact

import "strings"

// Text cleans a short piece of free text, such as a header's value or a
// command line: the URLs in it, the values that follow a secret's name, and
// words with the shape of a token.
func Text(s string) string { return cleanText(s, 0) }

const (
	quotes = "\"'`"
	blanks = " \t\r\n"
)

func cleanText(s string, depth int) string {
	if span(s, isNameByte) == len(s) {
		return maskTokens(s)
	}
	s = maskNamedValues(s)
	e := editor{text: s}
	for start := 0; start < len(s); {
		end := start + indexOrEnd(s[start:], blanks+quotes+"<>")
		e.replace(start, end, cleanWord(s[start:end], depth))
		start = end + 1
	}
	return e.String()
}

func cleanWord(word string, depth int) string {
	if colon := strings.Index(word, "://"); colon >= 0 {
		return maskTokens(word[:colon]) + cleanURL(word[colon:], depth)
	}
	if word = maskTokens(word); strings.ContainsAny(word, "/?") {
		return cleanTarget(word, depth)
	}
	return word
}

// maskNamedValues hides the value in KEY=value, "token": "value",
// Authorization: value, --password value and Bearer value.
func maskNamedValues(s string) string {
	e := editor{text: s}
	for at := 0; at < len(s); {
		name := s[at : at+span(s[at:], isNameByte)]
		at += max(len(name), 1)
		if name == "" {
			continue
		}
		if start, end := secretAfter(name, s[at:]); start < end {
			e.mask(at+start, at+end)
			at += end
		}
	}
	return e.String()
}

// secretAfter returns the bounds in rest of the secret that name announces.
func secretAfter(name, rest string) (start, end int) {
	if rest != "" && isQuote(rest[0]) {
		start++
	}
	if start == len(rest) {
		return 0, 0
	}
	var stops string
	switch separator := rest[start]; {
	case separator == ':' && isSecretName(name) && !strings.HasPrefix(rest, "://"):
		// A header's value has blanks in it.
		stops = quotes + "\r\n"
	case separator == '=' && (isSecretName(name) || isUserFlag(name)):
		stops = quotes + blanks + "&"
	case separator == ' ' && (announcesSecret(name) || isCurlSecret(name, rest[start+1:])):
		stops = quotes + blanks
	default:
		return 0, 0
	}
	start++
	start += span(rest[start:], func(c byte) bool { return c == ' ' })
	if start < len(rest) && isQuote(rest[start]) {
		stops = rest[start : start+1]
		start++
	}
	return start, start + indexOrEnd(rest[start:], stops)
}

// announcesSecret reports whether the next word is a secret.
func announcesSecret(word string) bool {
	return strings.EqualFold(word, "bearer") || word == "Basic" || isUserFlag(word) || (word[0] == '-' && isSecretName(word))
}

// isUserFlag recognises the flags with which curl takes user:password.
func isUserFlag(word string) bool { return word == "--user" || word == "--proxy-user" }

func isQuote(c byte) bool { return strings.IndexByte(quotes, c) >= 0 }

// isCurlSecret tells "curl -u user:password -b name=value" from "python -u -b script.py".
func isCurlSecret(flag, rest string) bool {
	word := rest[:indexOrEnd(rest, blanks)]
	return flag == "-u" && strings.Contains(word, ":") || flag == "-b" && strings.Contains(word, "=")
}
