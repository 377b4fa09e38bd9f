package timeline

import "strings"

// PathTemplate replaces the segments of a path that name one thing, such as a
// number or a UUID, with {id}, so that calls to one endpoint read alike.
func PathTemplate(path string) string { return string(AppendPathTemplate(nil, path)) }

// AppendPathTemplate appends the PathTemplate of path to dst.
func AppendPathTemplate(dst []byte, path string) []byte {
	for {
		segment, rest, more := strings.Cut(path, "/")
		if isIdentifier(segment) {
			segment = "{id}"
		}
		dst = append(dst, segment...)
		if !more {
			return dst
		}
		dst, path = append(dst, '/'), rest
	}
}

// isIdentifier leaves words with a digit or two alone (v1, oauth2, v1beta1,
// 2024-01), since they are part of an API's fixed paths.
func isIdentifier(segment string) bool {
	digits, hex := 0, 0
	for i := range len(segment) {
		switch c := segment[i]; {
		case '0' <= c && c <= '9':
			digits++
		case 'a' <= c|0x20 && c|0x20 <= 'f':
			hex++
		case c == '@':
			return true
		}
	}
	switch n := len(segment); {
	case digits == 0:
		return false
	case digits == n, n >= 7 && digits+hex == n, n >= 20:
		return true
	case segment[0] == 'v' && n > 1 && segment[1] <= '9', strings.HasPrefix(segment, "20") && (n == 7 || n == 10):
		return false
	}
	return digits >= 3 || endsInNumber(segment)
}

// endsInNumber recognises user-7 and job_12.
func endsInNumber(segment string) bool {
	stem := strings.TrimRight(segment, "0123456789")
	return len(stem) < len(segment) && (strings.HasSuffix(stem, "-") || strings.HasSuffix(stem, "_"))
}
