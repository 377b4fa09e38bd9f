package har

import (
	"net/http"
	"net/netip"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"retrylint/timeline"
)

type urlKind uint8

const (
	invalidURL urlKind = iota
	httpURL
	localURL
)

// setURL splits the entry's URL into the request's fields. net/url would
// reject URLs that browsers do send, such as those with a stray percent sign.
func (e *entry) setURL() urlKind {
	request := &e.exchange.Request
	url := strings.TrimSpace(e.url)
	if request.Method == http.MethodConnect && !strings.Contains(url, "://") {
		url = "https://" + url
	}
	scheme, rest, _ := strings.Cut(url, ":")
	scheme = strings.ToLower(scheme)
	if scheme == "ws" || scheme == "wss" {
		scheme = "http" + scheme[len("ws"):]
		asHandshake(request)
	}
	if kind := kindOfURL(scheme, rest); kind != httpURL {
		return kind
	}
	rest, _, _ = strings.Cut(rest[len("//"):], "#")
	authority, target := timeline.CutAuthority(rest)
	request.UserInfo, authority = timeline.SplitUserInfo(authority)
	switch {
	case authority == "":
		return invalidURL
	case request.Method == http.MethodConnect:
		target = ""
	case !strings.HasPrefix(target, "/"):
		target = "/" + target
	}
	// Copies, so that whoever keeps only the host does not keep the URL.
	request.Scheme, request.Host = strings.Clone(scheme), strings.Clone(timeline.CanonicalHost(scheme, authority))
	request.Target = target
	return httpURL
}

func kindOfURL(scheme, rest string) urlKind {
	hasAuthority := strings.HasPrefix(rest, "//")
	switch scheme {
	case "http", "https":
		if hasAuthority {
			return httpURL
		}
	case "data", "blob", "about", "file", "filesystem", "javascript", "chrome", "edge", "devtools", "resource":
		return localURL
	}
	if hasAuthority && strings.HasSuffix(scheme, "-extension") {
		return localURL
	}
	return invalidURL
}

// A peer is what an entry says of its connection.
type peer struct {
	// connection is the standard field, where Firefox and newer versions of
	// Chrome put the server's port. Chrome then gives realConnection.
	connection, realConnection uint64
}

func (p peer) connectionTo(request *timeline.Request) uint64 {
	switch {
	case p.realConnection != 0:
		return p.realConnection
	case p.connection == 0, p.connection == 80, p.connection == 443,
		strings.HasSuffix(request.Host, ":"+strconv.FormatUint(p.connection, 10)):
		return 0
	}
	return p.connection
}

func connectionID(text []byte) uint64 {
	if len(text) == 0 || text[0] == '-' {
		return 0
	}
	if id, err := strconv.ParseUint(string(text), 10, 64); err == nil {
		return id
	}
	return xxhash.Sum64(text)
}

// clientAddress returns the IP address in the text, or "".
func clientAddress(text []byte) string {
	address, err := netip.ParseAddr(string(text))
	if err != nil {
		withPort, err := netip.ParseAddrPort(string(text))
		if err != nil {
			return ""
		}
		address = withPort.Addr()
	}
	return address.Unmap().String()
}
