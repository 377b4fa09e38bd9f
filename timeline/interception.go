package timeline

import "slices"

// An InterceptMethod is how a command's traffic is led to the proxy. Its value
// appears in reports.
type InterceptMethod string

// The methods. Each also does what those after it do.
const (
	// Seccomp redirects every TCP connection.
	Seccomp InterceptMethod = "seccomp"
	// Hooks redirect the connections of Python and Node.
	Hooks InterceptMethod = "hooks"
	// Variables ask programs to use the proxy.
	Variables InterceptMethod = "variables"
)

// An Interception says how traffic reached the proxy, and what is known to have
// gone by unread. Its lists are sorted.
type Interception struct {
	Method InterceptMethod
	// Fallback says why seccomp was wanted and not used, or is "".
	Fallback string
	// PassedThrough are the hosts out of scope that traffic was sent on to.
	PassedThrough []string
	// Relayed and Refused are the destinations of traffic that was not HTTP.
	Relayed, Refused []string
	// Loopback are the local services that the command connected to directly.
	Loopback []string
}

// Merge adds another run of the same command. The weaker method stands.
func (i *Interception) Merge(other Interception) {
	strength := []InterceptMethod{Variables, Hooks, Seccomp, ""}
	if slices.Index(strength, other.Method) < slices.Index(strength, i.Method) {
		i.Method, i.Fallback = other.Method, other.Fallback
	}
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	i.PassedThrough, i.Loopback = union(i.PassedThrough, other.PassedThrough), union(i.Loopback, other.Loopback)
	i.Relayed, i.Refused = union(i.Relayed, other.Relayed), union(i.Refused, other.Refused)
}
