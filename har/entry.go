package har

import (
	"bytes"
	"cmp"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"encoding/json/jsontext"

	"retrylint/har/internal/jsonscan"
	"retrylint/timeline"
)

// An entry gathers the fields of one HAR entry, which come in any order and
// any of which may be absent, null or of the wrong type.
type entry struct {
	exchange *timeline.Exchange
	url      string
	timing   timing
	source   source
	peer     peer
	// failure is the exporter's words for why there was no response.
	failure  string
	messages messages

	requestBody, responseBody content
	headers                   headerReader

	headBytes    int
	bodyTooLarge bool
}

func (e *entry) read(json *jsonscan.Scanner) {
	*e = entry{
		exchange:     timeline.NewExchange(),
		timing:       noTiming,
		requestBody:  e.requestBody.emptied(),
		responseBody: e.responseBody.emptied(),
		headers:      e.headers,
	}
	for key := range json.Members() {
		switch string(key) {
		case "startedDateTime":
			e.timing.start = parseDate(json.Text())
		case "time":
			e.timing.total = readDuration(json, time.Millisecond)
		case "timings":
			e.timing.readPhases(json)
		case "request":
			e.readRequest(json)
		case "response":
			e.readResponse(json)
		case "cache":
			e.source.readCache(json)
		case "connection":
			e.peer.connection = connectionID(json.Text())
		default:
			e.readExtension(json, key)
		}
	}
}

func (e *entry) readRequest(json *jsonscan.Scanner) {
	request := &e.exchange.Request
	for key := range json.Members() {
		switch string(key) {
		case "method":
			request.Method = parseMethod(json.Text())
		case "url":
			e.url = string(json.Text())
			e.headBytes += len(e.url)
		case "httpVersion":
			e.readVersion(json)
		case "headers":
			request.Header = e.readHeader(json)
		case "postData":
			e.requestBody.read(json)
		case "bodySize":
			e.requestBody.wireSize = readSize(json)
		default:
			e.readExtension(json, key)
		}
	}
}

func (e *entry) readResponse(json *jsonscan.Scanner) {
	response := &e.exchange.Response
	for key := range json.Members() {
		switch string(key) {
		case "status":
			if status, _ := json.Number(); 100 <= status && status <= 999 {
				response.Status = int(status)
			}
		case "httpVersion":
			e.readVersion(json)
		case "headers":
			response.Header = e.readHeader(json)
		case "_trailers":
			response.Trailer = e.readHeader(json)
		case "content":
			e.responseBody.read(json)
		case "bodySize":
			e.responseBody.wireSize = readSize(json)
		default:
			e.readExtension(json, key)
		}
	}
}

// readExtension reads the exporters' own fields. They disagree on whether these
// belong to the entry, the request or the response.
func (e *entry) readExtension(json *jsonscan.Scanner, key []byte) {
	switch string(key) {
	case "_error", "_failureText", "_errorMessage":
		e.failure = cmp.Or(readFailure(json), e.failure)
	case "_wasAborted":
		e.source.aborted = readFlag(json)
	case "_fromCache", "_fromDiskCache", "_servedFromCache", "_was_pushed":
		e.source.cache = readFlag(json) || e.source.cache
	case "_fetchType":
		e.source.cache = bytes.HasSuffix(json.Text(), []byte("Cache")) || e.source.cache
	case "_fetchedViaServiceWorker":
		e.source.worker = readFlag(json)
	case "_serviceWorkerResponseSource":
		e.source.workerFetched = string(json.Text()) == "network"
	case "_connectionId":
		e.peer.realConnection = connectionID(json.Text())
	case "_clientAddress", "_clientIPAddress":
		e.exchange.Client = clientAddress(json.Text())
	case "_securityState":
		e.timing.shape = firefox
		json.Skip()
	case "_webSocketMessages":
		e.messages.read(json)
	case "_initiator":
		e.exchange.Code = readInitiator(json)
	case "_retrylint":
		e.exchange.Saved = readSaved(json)
	default:
		json.Skip()
	}
}

func (e *entry) readHeader(json *jsonscan.Scanner) timeline.Header {
	header, size := e.headers.read(json)
	e.headBytes += size
	return header
}

// readVersion takes the higher of the request's and the response's versions:
// some exporters fill in HTTP/1.1 before the protocol is negotiated.
func (e *entry) readVersion(json *jsonscan.Scanner) {
	protocol := timeline.HTTP1
	switch version := bytes.TrimLeft(json.Text(), "HTPhtp/"); {
	case bytes.HasPrefix(version, []byte("2")):
		protocol = timeline.HTTP2
	case bytes.HasPrefix(version, []byte("3")), bytes.EqualFold(version, []byte("quic")):
		protocol = timeline.HTTP3
	}
	e.exchange.Protocol = max(e.exchange.Protocol, protocol)
}

// finish completes the exchange but for its times, once its URL is set.
func (e *entry) finish(policy timeline.BodyPolicy, attachments fs.FS) *timeline.Exchange {
	exchange := e.exchange
	request, response := &exchange.Request, &exchange.Response
	exchange.Outcome = e.outcome()
	exchange.Connection = e.peer.connectionTo(request)

	plan := policy.RequestBody(request)
	var attached bool
	if request.Body, attached = e.requestBody.recordAttachment(attachments, plan); !attached {
		request.Body = e.requestBody.ofRequest(request, plan)
	}
	e.bodyTooLarge = e.requestBody.tooLargeFor(plan)
	if response.Status != 0 {
		plan = policy.ResponseBody(request, response)
		if plan.Socket {
			e.messages.readAttachment(attachments, e.responseBody.attachment)
		} else if response.Body, attached = e.responseBody.recordAttachment(attachments, plan); !attached {
			response.Body = e.responseBody.ofResponse(request, response, plan)
		}
		e.bodyTooLarge = e.bodyTooLarge || e.responseBody.tooLargeFor(plan)
		if plan.Stream {
			e.endStream(plan)
		}
	}
	return exchange
}

// readSaved returns the value in compact form, or nil if it is not strict JSON.
func readSaved(json *jsonscan.Scanner) []byte {
	raw, _ := json.AppendRaw(nil)
	saved := jsontext.Value(raw)
	if saved.Kind() == 'n' || saved.Compact() != nil {
		return nil
	}
	return saved
}

// parseMethod returns "" for what cannot be a method.
func parseMethod(text []byte) string {
	switch string(text) {
	case http.MethodGet:
		return http.MethodGet
	case http.MethodPost:
		return http.MethodPost
	}
	const maxLength = 64
	text = bytes.TrimSpace(text)
	if len(text) > maxLength || bytes.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return ""
	}
	return strings.ToUpper(string(text))
}

// readFlag takes true, a non-zero number or a word such as "disk" as set.
func readFlag(json *jsonscan.Scanner) bool {
	switch string(json.Text()) {
	case "", "false", "0":
		return false
	}
	return true
}
