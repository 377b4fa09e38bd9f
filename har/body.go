package har

import (
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"retrylint/timeline"
)

// minExporterCap is below the size at which any known exporter cuts a body off.
// A shorter text that disagrees with Content-Length was edited, not cut.
const minExporterCap = 64 << 10

func (c *content) ofRequest(request *timeline.Request, plan timeline.BodyPlan) timeline.Body {
	length := contentLength(request.Header)
	if !c.recorded() {
		size := max(c.wireSize, length)
		return timeline.Body{Size: max(size, 0), Missing: c.partial || size > 0 || length < 0 && c.mayHaveBody(request)}
	}
	text, _ := c.escaped()
	body := c.record(request.Header, plan)
	// Browsers leave the files out of a multipart form, and cut long bodies.
	if length > body.Size && len(text) > 0 &&
		(body.Size >= minExporterCap || strings.HasPrefix(request.Header.Get("content-type"), "multipart/")) {
		body.Size, body.Missing = length, true
	}
	return body
}

// mayHaveBody judges a request that has neither a recorded body nor a length.
func (c *content) mayHaveBody(request *timeline.Request) bool {
	switch request.Method {
	case http.MethodPost, http.MethodPut, http.MethodPatch:
		return c.wireSize < 0 || request.Header.Has("transfer-encoding")
	}
	return false
}

func (c *content) ofResponse(request *timeline.Request, response *timeline.Response, plan timeline.BodyPlan) timeline.Body {
	if c.recorded() {
		return c.record(response.Header, plan)
	}
	if request.Method == http.MethodHead || response.Status == http.StatusNoContent || response.Status == http.StatusNotModified {
		return timeline.Body{}
	}
	size := c.size
	if size <= 0 {
		size = max(size, contentLength(response.Header))
	}
	return timeline.Body{Size: max(size, 0), Missing: c.partial || size > 0 || size < 0 && c.wireSize != 0}
}

func (c *content) recorded() bool {
	text, _ := c.escaped()
	return len(text) > 0 || len(c.form) > 0
}

func (c *content) record(header timeline.Header, plan timeline.BodyPlan) timeline.Body {
	if plan == (timeline.BodyPlan{}) {
		return timeline.Body{Size: c.estimatedSize(), Cut: true, Missing: c.partial}
	}
	data, whole := c.decode(plan)
	// The format wants bodies decompressed, but some exporters store the wire's bytes.
	var encoding string
	if (c.base64 || c.hex) && !utf8.Valid(data) {
		encoding = header.Get("content-encoding")
	}
	var recorder timeline.BodyRecorder
	recorder.Start(plan, encoding)
	_, _ = recorder.Write(data)
	body := recorder.Finish()
	body.Missing = c.partial || c.tooLarge
	if body.Missing || !whole {
		body.Size = max(body.Size, c.estimatedSize())
	}
	return body
}

// estimatedSize is for a body that was not decoded in full.
func (c *content) estimatedSize() int64 {
	if c.size > 0 {
		return c.size
	}
	if c.wireSize > 0 {
		return c.wireSize
	}
	text, _ := c.escaped()
	return int64(max(len(text), len(c.form)))
}

// tooLargeFor reports whether our limit cost the plan something.
func (c *content) tooLargeFor(plan timeline.BodyPlan) bool {
	return c.tooLarge && (plan.Digest || plan.Tail)
}

// contentLength returns -1 if the header does not say.
func contentLength(header timeline.Header) int64 {
	if value := header.Get("content-length"); value != "" {
		if length, err := strconv.ParseInt(value, 10, 64); err == nil {
			return length
		}
	}
	return -1
}
