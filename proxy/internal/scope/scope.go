// Package scope decides which hosts the proxy looks at, from the hosts that the
// user has named and their NO_PROXY. Hosts are in the form of timeline.Request.Host.
package scope

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"retrylint/timeline"
)

// A Scope is safe for use from any goroutine.
type Scope struct {
	inScope func(host string) bool
	// named leaves out a glob that takes everything, which names nothing.
	named   timeline.HostGlobs
	noProxy []exemption
}

// New takes the test of what to intercept or nil for all, the globs of --host,
// and the value of NO_PROXY.
func New(inScope func(host string) bool, hosts []string, noProxy string) *Scope {
	named := slices.DeleteFunc(timeline.ParseHostGlobs(hosts), func(g timeline.HostGlob) bool { return isAny(g.Name) && isAny(g.Port) })
	return &Scope{inScope, named, parseNoProxy(noProxy)}
}

func isAny(glob string) bool { return strings.Trim(glob, "*") == "" }

// Includes reports whether a host is in scope, NO_PROXY aside.
func (s *Scope) Includes(host string) bool { return s.inScope == nil || s.inScope(host) }

// Watches reports whether a host's traffic is to be read.
func (s *Scope) Watches(host string) bool {
	return s.Includes(host) && (!s.Exempts(host) || s.named.Match(host))
}

// Exempts reports whether NO_PROXY lists a host.
func (s *Scope) Exempts(host string) bool {
	return slices.ContainsFunc(s.noProxy, func(e exemption) bool { return e.covers(timeline.SplitHost(host)) })
}

// NamesLoopback reports whether a connection to a loopback address may be for
// a named host: one that is on loopback, or any with just that port.
func (s *Scope) NamesLoopback(address string, port uint16) bool {
	number := strconv.Itoa(int(port))
	return slices.ContainsFunc(s.named, func(g timeline.HostGlob) bool {
		return g.Port == number || g.MatchPort(number) && (IsLoopback(g.Name) || g.MatchName(address) || g.MatchName("localhost"))
	})
}

// NoProxy returns the user's list for the command, without what would hide a
// named host. With loopbackOnly, it also lacks all other machines.
func (s *Scope) NoProxy(loopbackOnly bool) string {
	var kept []string
	for _, e := range s.noProxy {
		if !slices.ContainsFunc(s.named, e.overlaps) && (!loopbackOnly || e.isLoopback()) {
			kept = append(kept, e.text)
		}
	}
	return strings.Join(kept, ",")
}

// IsLoopback reports whether a name or address, without a port, is this machine's own.
func IsLoopback(name string) bool {
	if address, err := netip.ParseAddr(name); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	return name == "localhost" || strings.HasSuffix(name, ".localhost")
}
