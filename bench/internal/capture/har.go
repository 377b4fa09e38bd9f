package capture

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"encoding/json/jsontext"

	"retrylint/bench/internal/workload"
)

// HAR is pretty-printed, with the fields that Chrome exports.
func HAR(file, _ io.Writer) Recording { return newHAR(file, false) }

// ReversedHAR is HAR with the last entry first.
func ReversedHAR(file, _ io.Writer) Recording { return newHAR(file, true) }

type harFile struct {
	*output
	reversed bool
	// held is the entries that wait for Close, when reversed.
	held      [][]byte
	heldSize  int64
	separator string
}

func newHAR(file io.Writer, reversed bool) *harFile {
	h := &harFile{output: newOutput(file), reversed: reversed}
	fmt.Fprint(h, `{
  "log": {
    "version": "1.2",
    "creator": {
      "name": "WebInspector",
      "version": "537.36"
    },
    "pages": [],
    "entries": [`)
	return h
}

func (h *harFile) Size() int64 { return h.size + h.heldSize }

func (h *harFile) Record(round []workload.Exchange) {
	for i := range round {
		entry := jsontext.Value(compactEntry(&round[i], `"text":`+string(quote(round[i].Response.Body))))
		h.check(entry.Indent(jsontext.WithIndent("  "), jsontext.WithIndentPrefix("      ")))
		if h.reversed {
			h.held = append(h.held, entry)
			h.heldSize += int64(len(entry))
		} else {
			h.writeEntry(entry)
		}
	}
}

func (h *harFile) writeEntry(entry []byte) {
	fmt.Fprintf(h, "%s\n      %s", h.separator, entry)
	h.separator = ","
}

func (h *harFile) Close() error {
	for _, entry := range slices.Backward(h.held) {
		h.writeEntry(entry)
	}
	fmt.Fprint(h, "\n    ]\n  }\n}\n")
	return h.flush()
}

// compactEntry is given the member that holds or names the response's body.
func compactEntry(e *workload.Exchange, content string) []byte {
	var postData string
	if body := e.Request.Body; len(body) > 0 {
		postData = fmt.Sprintf(`,"postData":{"mimeType":"application/json","text":%s}`, quote(body))
	}
	wait := float64(e.Received.Sub(e.Sent)) / float64(time.Millisecond)
	return fmt.Appendf(nil, `{"_connectionId":"%d",
		"_initiator":{"type":"script","stack":{"callFrames":[
			{"functionName":"request","scriptId":"14","url":"https://app.example.test/js/api.js","lineNumber":41,"columnNumber":22}]}},
		"_priority":"High","_resourceType":"fetch","cache":{},"connection":"443",
		"request":{"method":%q,"url":%q,"httpVersion":"http/2.0","headers":[%s],"queryString":[],"cookies":[],
			"headersSize":-1,"bodySize":%d%s},
		"response":{"status":%d,"statusText":%q,"httpVersion":"http/2.0","headers":[%s],"cookies":[],
			"content":{"size":%[10]d,"mimeType":"application/json",%[11]s},
			"redirectURL":"","headersSize":-1,"bodySize":-1,"_transferSize":%[10]d,"_error":null,"_fetchedViaServiceWorker":false},
		"serverIPAddress":"192.0.2.10","startedDateTime":%[12]q,"time":%[13]v,
		"timings":{"blocked":0.6539999998793937,"dns":-1,"ssl":-1,"connect":-1,"send":0.3190000000000026,"wait":%[14]v,
			"receive":0.2699999968172051,"_blocked_queueing":0.4079999998793937}}`,
		1000+e.Worker,
		e.Method, "https://"+workload.Host+e.Target, headerList(e.Request.Header), len(e.Request.Body), postData,
		e.Status, http.StatusText(e.Status), headerList(e.Response.Header), len(e.Response.Body), content,
		e.Sent.Format("2006-01-02T15:04:05.000Z"), wait+1.243, wait)
}

func headerList(header []workload.Field) []byte {
	var list []byte
	for _, field := range header {
		list = fmt.Appendf(list, `{"name":%q,"value":%q},`, field.Name, field.Value)
	}
	return bytes.TrimSuffix(list, []byte(","))
}

func quote(body []byte) []byte {
	quoted, _ := jsontext.AppendQuote(nil, body) // Workloads are valid UTF-8.
	return quoted
}
