package http1

import (
	"bytes"
	"slices"
	"strings"

	"retrylint/pcap/internal/stream"
)

const (
	versionPrefix = "HTTP/1."
	maxMethod     = 20
)

// commonMethods has the most frequent first.
var commonMethods = []string{"GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS", "CONNECT", "TRACE", "QUERY"}

// DetectRequest reports whether bytes look like the start of a request. It is
// strict, since they may be any protocol, or the middle of a body.
func DetectRequest(data []byte) bool {
	data = bytes.TrimLeft(data, "\r\n")
	if hasUsualStart(data) {
		return true
	}
	line, _, _ := cutLine(data)
	_, _, ok := parseRequestLine(line)
	return ok
}

// hasUsualStart needs only the first bytes of a request line.
func hasUsualStart(data []byte) bool {
	method, target, _ := bytes.Cut(data[:min(len(data), maxMethod+len(" https://"))], []byte(" "))
	if len(method) < len("GET") || len(target) == 0 || bytes.ContainsFunc(method, func(c rune) bool { return (c < 'A' || c > 'Z') && c != '-' }) {
		return false
	}
	switch string(method) {
	case "CONNECT":
		return true
	case "OPTIONS":
		if target[0] == '*' {
			return true
		}
	}
	return target[0] == '/' || hasPrefixFold(target, "http:") || hasPrefixFold(target, "https:")
}

// DetectResponse reports whether bytes look like the start of a response.
func DetectResponse(data []byte) bool {
	_, ok := parseStatus(data)
	return ok
}

// mayStart reports whether bytes begin a side's message, or could once more
// of them arrive.
func mayStart(from stream.Side, data []byte) bool {
	if from == stream.Server {
		return overlaps(data, versionPrefix)
	}
	return DetectRequest(data) || slices.ContainsFunc(commonMethods, func(method string) bool {
		return overlaps(data, method+" /") || overlaps(data, method+" http")
	})
}

// overlaps reports whether one is a prefix of the other.
func overlaps(data []byte, text string) bool {
	n := min(len(data), len(text))
	return string(data[:n]) == text[:n]
}

func hasPrefixFold(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && equalFold(data[:len(prefix)], prefix)
}

func equalFold(data []byte, text string) bool {
	return len(data) == len(text) && strings.EqualFold(string(data), text)
}

func parseStatus(line []byte) (status int, ok bool) {
	const at = len("HTTP/1.1 ")
	if len(line) < at || !hasPrefixFold(line, versionPrefix) || line[at-1] != ' ' {
		return 0, false
	}
	code := bytes.TrimSpace(line[at:])
	if len(code) < 3 {
		return 0, false
	}
	number, ok := parseNumber(code[:3], 10)
	return int(number), ok && number >= 100
}

// parseRequestLine allows extra spaces, as RFC 9112 lets a server do.
func parseRequestLine(line []byte) (method string, target []byte, ok bool) {
	line = bytes.TrimSpace(line)
	first, last := bytes.IndexByte(line, ' '), bytes.LastIndexByte(line, ' ')
	if first <= 0 || first > maxMethod || last <= first+1 || !hasPrefixFold(line[last+1:], versionPrefix) {
		return "", nil, false
	}
	name, target := line[:first], bytes.TrimSpace(line[first:last])
	for _, common := range commonMethods {
		if string(name) == common {
			return common, target, true
		}
	}
	return string(name), target, !bytes.ContainsFunc(name, func(c rune) bool { return c < '-' || c > 'z' || c == ':' })
}
