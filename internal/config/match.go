package config

import (
	"regexp"
	"slices"
	"strings"

	"retrylint/timeline"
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

// MatchHost returns a test for hosts in the form of timeline.Request.Host. No
// globs match every host.
func MatchHost(globs []string) func(host string) bool {
	patterns := timeline.ParseHostGlobs(globs)
	return func(host string) bool { return len(patterns) == 0 || patterns.Match(host) }
}

// MatchPath returns a test for paths. In a glob, * and a placeholder such as
// {id} stay within a segment, and ** spans segments.
func MatchPath(globs []string) func(path string) bool {
	placeholder := regexp.MustCompile(`\{\w*\}`)
	wildcards := strings.NewReplacer(`/\*\*`, `(/.*)?`, `\*\*`, `.*`, `\*`, `[^/]*`)
	patterns := make([]string, len(globs))
	for i, glob := range globs {
		glob = placeholder.ReplaceAllString(strings.TrimSuffix(glob, "/"), "*")
		patterns[i] = wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(glob, "")))
	}
	return regexp.MustCompile(`^(` + strings.Join(patterns, "|") + `)/?$`).MatchString
}
