package proxy

import (
	"io"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"strings"
	"time"

	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

// flushInterval is the longest that part of a body of known length is held
// back. Streams are flushed at once.
const flushInterval = 5 * time.Millisecond

var forwarderLog = silentLog()

// forward passes the request to its server and streams the answer back.
func (t *transaction) forward() {
	if t.r.ContentLength != 0 {
		// The server may answer while the body is still on its way.
		_ = http.NewResponseController(t.w).EnableFullDuplex()
	}
	forwarder := httputil.ReverseProxy{
		Rewrite:        t.address,
		Transport:      t.server.upstream.transportFor(&t.record.Exchange),
		ModifyResponse: t.observe,
		ErrorHandler:   t.upstreamFailed,
		FlushInterval:  flushInterval,
		BufferPool:     buffers,
		ErrorLog:       forwarderLog,
	}
	request := t.r.WithContext(httptrace.WithClientTrace(t.r.Context(), &httptrace.ClientTrace{
		GetConn: func(string) { t.connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { t.connected.Store(true) },
	}))
	request.Body = io.NopCloser(t.record.upload)
	forwarder.ServeHTTP(t.w, request)
}

// address aims the outgoing request, and puts back what ReverseProxy strips
// for the sake of servers that trust it.
func (t *transaction) address(request *httputil.ProxyRequest) {
	out := request.Out
	out.URL = t.destination
	if t.reversed {
		out.Host = ""
	}
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, sent := t.r.Header[name]; sent {
			out.Header[name] = values
		}
	}
	// Java offers this upgrade on every plain request; taking it would blind us.
	if strings.EqualFold(out.Header.Get("Upgrade"), "h2c") {
		out.Header.Del("Upgrade")
		out.Header.Del("Connection")
	}
}

func (t *transaction) observe(response *http.Response) error {
	plan := t.sendHead(response.StatusCode, response.Header)
	if plan == (timeline.BodyPlan{}) || response.StatusCode == http.StatusSwitchingProtocols {
		t.record.Response.Body.Size = max(response.ContentLength, 0)
		t.record.Response.Body.Cut = response.ContentLength != 0
		t.record.deliver()
		return nil
	}
	body := &download{ReadCloser: response.Body, response: response, record: &t.record}
	body.recorder.Start(plan, response.Header.Get("Content-Encoding"))
	response.Body = body
	return nil
}

// upstreamFailed drops the client's connection if the server may have seen the
// request, and otherwise explains the failure in a 502.
func (t *transaction) upstreamFailed(_ http.ResponseWriter, _ *http.Request, err error) {
	if t.r.Context().Err() != nil || t.record.Received != 0 {
		panic(http.ErrAbortHandler)
	}
	t.server.ledger.failed(t.record.Request.Host, cause(err))
	if t.connected.Load() {
		t.record.fail(timeline.Dropped)
		panic(http.ErrAbortHandler)
	}
	t.record.upload.drain(t.w)
	t.record.fail(timeline.Refused)
	t.reply(mockapi.Reply{
		Status: http.StatusBadGateway,
		Header: http.Header{"Content-Type": {"text/plain; charset=utf-8"}},
		Body:   []byte("retrylint could not reach " + t.record.Request.Host + ": " + cause(err) + "\n"),
	})
}
