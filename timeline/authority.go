package timeline

import "strings"

// CutAuthority splits what follows a URL's "//" at the end of the authority.
// A password may hold an unescaped "/", which shows as a port that is not a
// number; the authority then runs on past the "@".
func CutAuthority(afterSlashes string) (authority, rest string) {
	end := authorityEnd(afterSlashes)
	head := afterSlashes[:end]
	if _, port, found := strings.Cut(head, ":"); found && !strings.ContainsAny(head, "@[") && !isPort(port) {
		if at := strings.IndexByte(afterSlashes, '@'); at >= 0 {
			end = at + authorityEnd(afterSlashes[at:])
		}
	}
	return afterSlashes[:end], afterSlashes[end:]
}

func authorityEnd(s string) int {
	if end := strings.IndexAny(s, "/?#"); end >= 0 {
		return end
	}
	return len(s)
}

func isPort(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// SplitUserInfo takes the "user:password" part, if any, off an authority.
func SplitUserInfo(authority string) (userInfo, host string) {
	at := strings.LastIndexByte(authority, '@')
	return authority[:max(at, 0)], authority[at+1:]
}

// CanonicalHost puts a Host header or URL authority in the form of Request.Host.
func CanonicalHost(scheme, authority string) string {
	defaultPort := ":80"
	if scheme == "https" {
		defaultPort = ":443"
	}
	return strings.ToLower(strings.TrimSuffix(authority, defaultPort))
}
