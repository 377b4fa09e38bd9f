package har

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"retrylint/timeline"
)

// chromeErrors names outcomes as Chrome does, so that its tools show them.
var chromeErrors = map[timeline.Outcome]string{
	timeline.Dropped:   "net::ERR_CONNECTION_CLOSED",
	timeline.Refused:   "net::ERR_CONNECTION_REFUSED",
	timeline.Cancelled: "net::ERR_ABORTED",
}

// entry writes every field that HAR 1.2 requires, and the extensions of Chrome
// and Proxyman where they have one.
func (t *jsonText) entry(e *timeline.Exchange) {
	t.times(e)
	t.request(e)
	t.response(e)
	t.raw(",\n  \"cache\": {}")
	if e.Connection != 0 {
		connection := strconv.FormatUint(e.Connection, 10)
		t.quote(`, "connection": `, connection)
		t.quote(`, "_connectionId": `, connection)
	}
	if e.Client != "" {
		t.quote(`, "_clientAddress": `, e.Client)
	}
	if e.Outcome == timeline.Cached {
		t.raw(`, "_fromCache": "disk"`)
	}
	if code := e.Code; code != nil {
		t.quote(`, "_initiator": {"type": "script", "stack": {"callFrames": [{"functionName": "", "scriptId": "", "url": `, code.File)
		t.number(`, "lineNumber": `, int64(code.Line-1))
		t.number(`, "columnNumber": `, int64(code.Column-1))
		t.raw("}]}}")
	}
	if len(e.Saved) > 0 {
		t.raw(",\n  \"_retrylint\": ")
		*t = append(*t, e.Saved...)
	}
	t.raw("}")
}

func (t *jsonText) times(e *timeline.Exchange) {
	// The format requires a date. Year 1 reads back as none.
	var started time.Time
	var issued, received, finished timeline.Instant
	if e.Sent != 0 {
		issued, received = min(cmp.Or(e.Issued, e.Sent), e.Sent), max(e.Received, e.Sent)
		started, finished = issued.Time(), max(e.Finished, received)
	}
	t.raw("\n{\"startedDateTime\": \"")
	*t = started.AppendFormat(*t, "2006-01-02T15:04:05.000000000Z")
	t.milliseconds(`", "time": `, issued, finished)
	t.milliseconds(`, "timings": {"blocked": `, issued, e.Sent)
	t.milliseconds(`, "send": 0, "wait": `, e.Sent, received)
	t.milliseconds(`, "receive": `, received, finished)
	t.raw("}")
}

func (t *jsonText) request(e *timeline.Exchange) {
	request := &e.Request
	url := request.URL()
	if request.UserInfo != "" {
		url = strings.Replace(url, "://", "://"+request.UserInfo+"@", 1)
	}
	t.quote(",\n  \"request\": {\"method\": ", request.Method)
	t.quote(`, "url": `, url)
	t.head(e.Protocol, request.Header, &request.Body)
	t.raw(`, "queryString": [`)
	// Names and values stay encoded, as Chrome leaves them.
	for pair := range strings.SplitSeq(request.Query(), "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" {
			t.pair(name, value)
		}
	}
	t.raw("]")
	if body := &request.Body; len(body.Data) > 0 || body.Cut || body.Missing {
		t.quote(`, "postData": {"mimeType": `, request.Header.Get("content-type"))
		t.body(body, `, "_encoding": "base64"`)
		t.raw("}")
	}
	t.raw("}")
}

func (t *jsonText) response(e *timeline.Exchange) {
	response := &e.Response
	t.number(",\n  \"response\": {\"status\": ", int64(response.Status))
	t.quote(`, "statusText": `, http.StatusText(response.Status))
	t.head(e.Protocol, response.Header, &response.Body)
	if response.Trailer != (timeline.Header{}) {
		t.header(`, "_trailers": [`, response.Trailer)
	}
	body := &response.Body
	t.number(",\n    \"content\": {\"size\": ", max(body.Size, int64(len(body.Data))))
	t.quote(`, "mimeType": `, response.Header.Get("content-type"))
	if len(body.Data) > 0 {
		t.body(body, `, "encoding": "base64"`)
	} else {
		t.truncation(body)
	}
	t.quote(`}, "redirectURL": `, response.Header.Get("location"))
	if name := chromeErrors[e.Outcome]; name != "" {
		t.quote(`, "_error": `, name)
	}
	t.raw("}")
}

// head writes the fields that a request and a response share.
func (t *jsonText) head(protocol timeline.Protocol, header timeline.Header, body *timeline.Body) {
	t.quote(`, "httpVersion": `, protocol.String())
	t.number(`, "cookies": [], "headersSize": -1, "bodySize": `, body.Size)
	t.header(`, "headers": [`, header)
}

func (t *jsonText) header(before string, header timeline.Header) {
	t.raw(before)
	for name, value := range header.All() {
		t.pair(name, value)
	}
	t.raw("]")
}

func (t *jsonText) body(body *timeline.Body, ifBinary string) {
	if utf8.Valid(body.Data) {
		t.quote(`, "text": `, string(body.Data))
	} else {
		t.quote(ifBinary+`, "text": `, base64.StdEncoding.EncodeToString(body.Data))
	}
	t.truncation(body)
}

func (t *jsonText) truncation(body *timeline.Body) {
	if body.Cut || body.Missing {
		t.raw(`, "_truncated": true`)
	}
}
