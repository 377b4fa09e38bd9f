package timeline

import (
	"slices"
	"strings"

	"github.com/tidwall/match"
)

// A HostGlob picks hosts. In each part, * is any run of characters and ? is
// one. A Port of "" is any port.
type HostGlob struct{ Name, Port string }

// HostGlobs pick the hosts that any of them picks.
type HostGlobs []HostGlob

// BareHost forgives a host that was pasted as a URL.
func BareHost(text string) string {
	if _, rest, isURL := strings.Cut(text, "://"); isURL {
		text = rest
	}
	return strings.TrimSuffix(strings.TrimSpace(text), "/")
}

// ParseHostGlobs reads globs such as *.example.com and localhost:8080.
func ParseHostGlobs(texts []string) (globs HostGlobs) {
	for _, text := range texts {
		name, port := SplitHost(strings.ToLower(BareHost(text)))
		globs = append(globs, HostGlob{name, port})
	}
	return globs
}

// Match takes a host in the form of Request.Host.
func (globs HostGlobs) Match(host string) bool {
	name, port := SplitHost(host)
	return slices.ContainsFunc(globs, func(g HostGlob) bool { return g.MatchName(name) && g.MatchPort(port) })
}

// MatchName takes a host without a port or brackets.
func (g HostGlob) MatchName(name string) bool { return match.Match(name, g.Name) }

// MatchPort takes "" for the default port of a scheme, which a host leaves out.
func (g HostGlob) MatchPort(port string) bool {
	if port == "" {
		return g.MatchPort("443") || g.MatchPort("80")
	}
	return g.Port == "" || match.Match(port, g.Port)
}

// SplitHost returns a host's name, without brackets, and its port or "".
func SplitHost(host string) (name, port string) {
	if bracketed, isIPv6 := strings.CutPrefix(host, "["); isIPv6 {
		name, port, _ = strings.Cut(bracketed, "]")
		return name, strings.TrimPrefix(port, ":")
	}
	if strings.Count(host, ":") > 1 {
		return host, ""
	}
	name, port, _ = strings.Cut(host, ":")
	return name, port
}
