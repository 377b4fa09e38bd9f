package timeline

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// LocalPort reports whether a Request.Host is the client's own machine, and on
// which port. A scheme's default port is 0.
func LocalPort(host string) (port uint16, isLocal bool) {
	authority := url.URL{Host: host}
	name := authority.Hostname()
	address, err := netip.ParseAddr(name)
	if name != "localhost" && !strings.HasSuffix(name, ".localhost") && (err != nil || !address.IsLoopback() && !address.IsUnspecified()) {
		return 0, false
	}
	number, _ := strconv.ParseUint(authority.Port(), 10, 16)
	return uint16(number), true
}
