package multiplex

import (
	"strconv"
	"strings"

	"retrylint/pcap/internal/hpack"
	"retrylint/timeline"
)

// MaxHead bounds a field section, both as it travels and decoded.
const MaxHead = 1 << 20

// HeadTooLarge is the detail of the note on passing MaxHead.
const HeadTooLarge = "a head of more than 1 MiB"

// A Head gathers the decoded fields of one section.
type Head struct {
	builder *timeline.HeaderBuilder
	size    int

	method, scheme, authority, path, status string
	host, length, encoding                  string
	cookies                                 []string
	opensSocket                             bool
}

// Start begins a section. The builder is in use until the head has been given
// to Streams.Head.
func (h *Head) Start(builder *timeline.HeaderBuilder) {
	builder.Reset()
	*h = Head{builder: builder, cookies: h.cookies[:0]}
}

// Add takes the next field.
func (h *Head) Add(name, value string) {
	if h.size += len(name) + len(value) + hpack.FieldOverhead; h.TooLarge() {
		return
	}
	switch name {
	case ":method":
		h.method = value
	case ":scheme":
		h.scheme = value
	case ":authority":
		h.authority = value
	case ":path":
		h.path = value
	case ":status":
		h.status = value
	case ":protocol":
		// RFC 8441 spells a WebSocket handshake as a CONNECT. We give it HTTP/1's form.
		if h.opensSocket = value == "websocket"; h.opensSocket {
			h.builder.AddString("upgrade", value)
		}
	case "cookie":
		// Cookies travel in crumbs, to compress better.
		h.cookies = append(h.cookies, value)
	default:
		h.addRegular(name, value)
	}
}

func (h *Head) addRegular(name, value string) {
	switch name {
	case "host":
		h.host = value
	case "content-length":
		h.length = value
	case "content-encoding":
		h.encoding = value
	}
	h.builder.AddString(name, value)
}

// TooLarge reports whether the section has passed MaxHead.
func (h *Head) TooLarge() bool { return h.size > MaxHead }

func (h *Head) header() timeline.Header {
	if len(h.cookies) > 0 {
		h.builder.AddString("cookie", strings.Join(h.cookies, "; "))
	}
	return h.builder.Build()
}

// IsFinalResponse reports whether the section has a status other than 1xx.
func (h *Head) IsFinalResponse() bool { return h.statusCode() >= 200 }

// statusCode returns 0 if the section has no valid status.
func (h *Head) statusCode() int {
	if len(h.status) != 3 {
		return 0
	}
	code, _ := strconv.Atoi(h.status)
	return max(code, 0)
}

// contentLength returns -1 if none is declared.
func (h *Head) contentLength() int64 {
	if h.length == "" {
		return -1
	}
	length, err := strconv.ParseInt(h.length, 10, 64)
	if err != nil {
		return -1
	}
	return length
}
