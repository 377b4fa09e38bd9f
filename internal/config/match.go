package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/match"
)

// A selector picks requests. A part that is not set picks all.
type selector struct {
	methods    []string
	host, path func(string) bool
}

func (s *selector) selects(method, host, path string) bool {
	return (len(s.methods) == 0 || slices.Contains(s.methods, method)) &&
		(s.host == nil || s.host(host)) && (s.path == nil || s.path(path))
}

func (s *selector) selectsAll() bool { return len(s.methods) == 0 && s.host == nil && s.path == nil }

// MatchHost returns a test for hosts in the form of timeline.Request.Host. In
// a glob, * is any run of characters and ? is one. A glob without a port
// matches any port, and no globs match every host.
func MatchHost(globs []string) func(host string) bool {
	patterns := make([]address, len(globs))
	for i, glob := range globs {
		patterns[i] = splitAddress(strings.ToLower(bareHost(glob)))
	}
	return func(host string) bool {
		return len(patterns) == 0 || slices.ContainsFunc(patterns, splitAddress(host).matches)
	}
}

// bareHost forgives a host that was pasted as a URL.
func bareHost(glob string) string {
	if _, rest, isURL := strings.Cut(glob, "://"); isURL {
		glob = rest
	}
	return strings.TrimSuffix(strings.TrimSpace(glob), "/")
}

type address struct{ name, port string }

func splitAddress(host string) address {
	if bracketed, isIPv6 := strings.CutPrefix(host, "["); isIPv6 {
		name, port, _ := strings.Cut(bracketed, "]")
		return address{name, strings.TrimPrefix(port, ":")}
	}
	if strings.Count(host, ":") > 1 {
		return address{name: host}
	}
	name, port, _ := strings.Cut(host, ":")
	return address{name, port}
}

func (a address) matches(pattern address) bool {
	if !match.Match(a.name, pattern.name) {
		return false
	}
	if a.port == "" {
		// A host leaves out the default port of its scheme.
		return pattern.port == "" || match.Match("443", pattern.port) || match.Match("80", pattern.port)
	}
	return pattern.port == "" || match.Match(a.port, pattern.port)
}

// matchPath returns a test for paths. In a glob, * and a placeholder such as
// {id} stay within a segment, and ** spans segments.
func matchPath(globs []string) func(path string) bool {
	placeholder := regexp.MustCompile(`\{\w*\}`)
	wildcards := strings.NewReplacer(`/\*\*`, `(/.*)?`, `\*\*`, `.*`, `\*`, `[^/]*`)
	patterns := make([]string, len(globs))
	for i, glob := range globs {
		glob = placeholder.ReplaceAllString(strings.TrimSuffix(glob, "/"), "*")
		patterns[i] = wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(glob, "")))
	}
	return regexp.MustCompile(`^(` + strings.Join(patterns, "|") + `)/?$`).MatchString
}
