package http1

import (
	"bytes"
	"net/http"
	"strconv"
	"strings"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// noLength stands for a missing Content-Length.
const noLength = -1

// A head is a message's start line and fields.
type head struct {
	// method and target are a request's, status is a response's.
	method string
	target []byte
	status int

	header timeline.Header
	// The fields that the parser needs, picked out as they go by.
	length                 int64
	badLength              bool
	transferCoded, chunked bool
	hasEncoding, asksFirst bool
}

// cutLine splits off a line, which may end in a bare line feed.
func cutLine(data []byte) (line, rest []byte, found bool) {
	end := bytes.IndexByte(data, '\n')
	if end < 0 {
		return nil, data, false
	}
	line = data[:end]
	if end > 0 && line[end-1] == '\r' {
		line = line[:end-1]
	}
	return line, data[end+1:], true
}

// parseFields reads up to a blank line. It reports false if data ends first.
func (h *head) parseFields(data []byte, fields *timeline.HeaderBuilder) (rest []byte, complete bool) {
	h.length = noLength
	for {
		line, rest, found := cutLine(data)
		if !found {
			fields.Reset()
			return nil, false
		}
		if len(line) == 0 {
			h.header = fields.Build()
			return rest, true
		}
		if isContinuation(rest) {
			line, rest = unfold(line, rest)
		}
		if colon := bytes.IndexByte(line, ':'); colon > 0 {
			value := line[colon+1:]
			h.notice(fields.Add(line[:colon], value), value)
		}
		data = rest
	}
}

func isContinuation(data []byte) bool { return len(data) > 0 && (data[0] == ' ' || data[0] == '\t') }

// unfold joins a field that is continued on indented lines.
func unfold(first, data []byte) (line, rest []byte) {
	line = bytes.Clone(first)
	for isContinuation(data) {
		more, rest, found := cutLine(data)
		if !found {
			break
		}
		line, data = append(append(bytes.TrimRight(line, " \t"), ' '), bytes.TrimSpace(more)...), rest
	}
	return line, data
}

func (h *head) notice(lowerName, value []byte) {
	switch string(lowerName) {
	case "content-length":
		// Proxies join a repeated field with commas.
		first, _, _ := bytes.Cut(value, []byte(","))
		length, ok := parseNumber(bytes.TrimSpace(first), 10)
		h.badLength = h.badLength || !ok || h.length != noLength && h.length != length
		h.length = length
	case "transfer-encoding":
		last := bytes.TrimSpace(value[bytes.LastIndexByte(value, ',')+1:])
		h.transferCoded, h.chunked = !equalFold(last, "identity"), equalFold(last, "chunked")
	case "content-encoding":
		h.hasEncoding = true
	case "expect":
		h.asksFirst = true
	}
}

func (h *head) contentEncoding() string {
	if !h.hasEncoding {
		return ""
	}
	return h.header.Get("content-encoding")
}

func parseNumber(digits []byte, base int) (n int64, ok bool) {
	number, err := strconv.ParseUint(string(digits), base, 62)
	return int64(number), err == nil
}

// setTarget fills in a request's address from any form of request target.
func setTarget(conn *stream.Conn, request *timeline.Request, target string) {
	if fragment := strings.IndexByte(target, '#'); fragment >= 0 {
		target = target[:fragment]
	}
	scheme, authority := conn.Scheme(), request.Header.Get("host")
	if request.Method == http.MethodConnect {
		scheme, authority, target = "https", target, ""
	} else if !strings.HasPrefix(target, "/") {
		scheme, authority, target = splitAbsolute(target, scheme, authority)
	}
	request.Scheme, request.Target = scheme, target
	conn.SetAuthority(request, authority)
}

// splitAbsolute takes apart the URL that is sent to a forward proxy.
func splitAbsolute(url, defaultScheme, defaultAuthority string) (scheme, authority, target string) {
	scheme, rest, isAbsolute := strings.Cut(url, "://")
	if !isAbsolute {
		return defaultScheme, defaultAuthority, "/" + url
	}
	if scheme = strings.ToLower(scheme); scheme != "https" {
		scheme = "http"
	}
	authority, target = timeline.CutAuthority(rest)
	return scheme, authority, "/" + strings.TrimPrefix(target, "/")
}
