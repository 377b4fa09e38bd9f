// Package redact removes secrets from captured text. It knows a secret by its
// name, by its shape or by its place, and leaves ordinary ids and names
// readable. Text without a secret is returned as it is.
package redact

import (
	"net/url"
	"strings"

	"retrylint/timeline"
)

// Mask stands where a secret was. It needs no escaping in any format.
const Mask = "REDACTED"

// maxNesting is how many times a URL may be wrapped in another's query
// before the value is masked whole.
const maxNesting = 4

// URL cleans an absolute URL or a reference. Userinfo is dropped.
func URL(absolute string) string { return cleanURL(absolute, 0) }

// Target cleans a path with its query and fragment.
func Target(pathAndQuery string) string { return cleanTarget(pathAndQuery, 0) }

func cleanURL(s string, depth int) string {
	slashes := strings.Index(s, "//")
	if slashes < 0 || strings.ContainsAny(s[:slashes], "/?#=") {
		return cleanTarget(s, depth)
	}
	authority, rest := timeline.CutAuthority(s[slashes+2:])
	_, host := timeline.SplitUserInfo(authority)
	target := cleanTarget(rest, depth)
	if host == authority && target == rest {
		return s
	}
	return s[:slashes+2] + host + target
}

func cleanTarget(s string, depth int) string {
	end := indexOrEnd(s, "?#")
	path, query := cleanPath(s[:end], depth), cleanParams(s[end:], depth)
	if path == s[:end] && query == s[end:] {
		return s
	}
	return path + query
}

// cleanParams cleans name=value pairs, each of which follows one delimiter.
// A secret's value runs to the next "&", since it may hold the others.
func cleanParams(s string, depth int) string {
	e := editor{text: s}
	for start := 1; start < len(s); {
		end := start + indexOrEnd(s[start:], "&;?#")
		name, value, paired := strings.Cut(s[start:end], "=")
		if paired && isSecretParam(name) {
			end = start + indexOrEnd(s[start:], "&")
			e.mask(start+len(name)+1, end)
		} else {
			e.replace(start, start+len(name), cleanValue(name, depth))
			e.replace(end-len(value), end, cleanValue(value, depth))
		}
		start = end + 1
	}
	return e.String()
}

// cleanValue cleans one part of a URL, which may be a percent-encoded URL or
// JSON document with secrets of its own.
func cleanValue(value string, depth int) string {
	if depth >= maxNesting && value != "" {
		return Mask
	}
	plain, err := url.PathUnescape(value)
	if err != nil || plain == value {
		return cleanText(value, depth+1)
	}
	clean := cleanValue(plain, depth+1)
	if clean == plain {
		return value
	}
	return url.QueryEscape(clean)
}

func indexOrEnd(s, chars string) int {
	if i := strings.IndexAny(s, chars); i >= 0 {
		return i
	}
	return len(s)
}
