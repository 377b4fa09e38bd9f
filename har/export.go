package har

import (
	"cmp"
	"encoding/base64"
	"net/http"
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

func newJSONEntry(e *timeline.Exchange) *jsonEntry {
	entry := &jsonEntry{
		Request:      newJSONRequest(e),
		Response:     newJSONResponse(e),
		Connection:   e.Connection,
		ConnectionID: e.Connection,
		Client:       e.Client,
	}
	entry.setTimes(e)
	if len(e.Saved) > 0 {
		entry.Saved = e.Saved
	}
	if e.Outcome == timeline.Cached {
		entry.FromCache = "disk"
	}
	if code := e.Code; code != nil {
		frame := jsonFrame{URL: code.File, Line: code.Line - 1, Column: code.Column - 1}
		entry.Initiator = &jsonInitiator{Type: "script", Stack: jsonStack{[]jsonFrame{frame}}}
	}
	return entry
}

func (entry *jsonEntry) setTimes(e *timeline.Exchange) {
	const layout = "2006-01-02T15:04:05.000000000Z"
	if e.Sent == 0 {
		// The format requires a date. Year 1 reads back as none.
		entry.Started = time.Time{}.Format(layout)
		return
	}
	issued := min(cmp.Or(e.Issued, e.Sent), e.Sent)
	received := max(e.Received, e.Sent)
	finished := max(e.Finished, received)
	entry.Started = issued.Time().Format(layout)
	entry.Time = milliseconds(issued, finished)
	entry.Timings = jsonTimings{
		Blocked: milliseconds(issued, e.Sent),
		Wait:    milliseconds(e.Sent, received),
		Receive: milliseconds(received, finished),
	}
}

func milliseconds(from, to timeline.Instant) float64 {
	return float64(to.Sub(from)) / float64(time.Millisecond)
}

func newJSONRequest(e *timeline.Exchange) jsonRequest {
	request := &e.Request
	out := jsonRequest{
		Method:      request.Method,
		URL:         request.URL(),
		HTTPVersion: e.Protocol.String(),
		Headers:     headerPairs(request.Header),
		QueryString: queryPairs(request.Query()),
		HeadersSize: -1,
		BodySize:    request.Body.Size,
	}
	if request.UserInfo != "" {
		out.URL = strings.Replace(out.URL, "://", "://"+request.UserInfo+"@", 1)
	}
	if body := newJSONContent(request.Header, &request.Body); body.Text != "" || body.Truncated {
		out.PostData = &jsonPostData{MimeType: body.MimeType, Text: body.Text, Encoding: body.Encoding, Truncated: body.Truncated}
	}
	return out
}

func newJSONResponse(e *timeline.Exchange) jsonResponse {
	response := &e.Response
	return jsonResponse{
		Status:      response.Status,
		StatusText:  http.StatusText(response.Status),
		HTTPVersion: e.Protocol.String(),
		Headers:     headerPairs(response.Header),
		Trailers:    headerPairs(response.Trailer),
		Content:     newJSONContent(response.Header, &response.Body),
		RedirectURL: response.Header.Get("location"),
		HeadersSize: -1,
		BodySize:    response.Body.Size,
		Error:       chromeErrors[e.Outcome],
	}
}

func newJSONContent(header timeline.Header, body *timeline.Body) jsonContent {
	out := jsonContent{
		Size:      max(body.Size, int64(len(body.Data))),
		MimeType:  header.Get("content-type"),
		Truncated: body.Cut || body.Missing,
	}
	if utf8.Valid(body.Data) {
		out.Text = string(body.Data)
	} else {
		out.Text, out.Encoding = base64.StdEncoding.EncodeToString(body.Data), "base64"
	}
	return out
}

func headerPairs(header timeline.Header) (pairs []jsonPair) {
	for name, value := range header.All() {
		pairs = append(pairs, jsonPair{name, value})
	}
	return pairs
}

// queryPairs leaves names and values encoded, as Chrome does.
func queryPairs(query string) (pairs []jsonPair) {
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" {
			pairs = append(pairs, jsonPair{name, value})
		}
	}
	return pairs
}
