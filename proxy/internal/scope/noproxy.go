package scope

import (
	"net/netip"
	"strings"
	"unicode"

	"retrylint/timeline"
)

// An exemption is an entry of NO_PROXY, read as most clients read it: "*", an
// address, a network, or a domain with all below it, and perhaps a port. Go's
// httpproxy would also exempt loopback unasked.
type exemption struct {
	text    string
	host    timeline.HostGlob
	network netip.Prefix
}

func parseNoProxy(list string) (exemptions []exemption) {
	for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		e := exemption{text: text}
		if e.network, _ = netip.ParsePrefix(text); !e.network.IsValid() {
			name, port := timeline.SplitHost(strings.ToLower(text))
			e.host = timeline.HostGlob{Name: strings.Trim(strings.TrimPrefix(name, "*."), "."), Port: port}
		}
		exemptions = append(exemptions, e)
	}
	return exemptions
}

func (e exemption) covers(name, port string) bool {
	return e.coversName(name) && e.host.MatchPort(port)
}

func (e exemption) coversName(name string) bool {
	if e.network.IsValid() {
		address, _ := netip.ParseAddr(name)
		return e.network.Contains(address)
	}
	return e.host.MatchName(name) || strings.HasSuffix(name, "."+e.host.Name)
}

// overlaps errs towards yes, since the proxy still honours a dropped entry.
func (e exemption) overlaps(glob timeline.HostGlob) bool {
	if e.host.Port != "" && !glob.MatchPort(e.host.Port) {
		return false
	}
	return strings.ContainsAny(glob.Name, "*?") || e.coversName(glob.Name)
}

func (e exemption) isLoopback() bool {
	if e.network.IsValid() {
		return e.network.Masked().Addr().IsLoopback()
	}
	return IsLoopback(e.host.Name)
}
