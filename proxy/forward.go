package proxy

import (
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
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
		Transport:      t.server.upstream.transportFor(t.route, &t.record.Exchange),
		ModifyResponse: t.observe,
		ErrorHandler:   t.upstreamFailed,
		FlushInterval:  flushInterval,
		BufferPool:     buffers,
		ErrorLog:       forwarderLog,
	}
	request := t.r.WithContext(t.delivery.follow(t.r.Context()))
	defer t.delivery.cancel(nil)
	request.Body = io.NopCloser(t.record.upload)
	defer func() {
		// ReverseProxy closes a socket only after it has returned.
		if stream := t.record.stream; stream != nil {
			stream.end(timeline.EndedByClient)
		}
	}()
	forwarder.ServeHTTP(upgrader{t.w, t.r}, request)
}

// address aims the outgoing request, and puts back what ReverseProxy strips
// for the sake of servers that trust it.
func (t *transaction) address(request *httputil.ProxyRequest) {
	out := request.Out
	out.URL = t.exactURL()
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

// exactURL makes the transport send the path as it came, where it would escape it anew.
func (t *transaction) exactURL() *url.URL {
	exact := *t.destination
	path := t.record.Request.Path()
	if path == exact.EscapedPath() {
		return &exact
	}
	exact.Opaque = path
	// Only a whole URL gets through a proxy, or can have two slashes begin its path.
	if next, _ := t.server.upstream.nextProxy(t.route, &exact); strings.HasPrefix(path, "//") || next != nil && exact.Scheme == "http" {
		exact.Opaque = "//" + t.record.Request.Host + path
	}
	return &exact
}

// refusalsOfCertificate are what servers answer that leave the matter to HTTP.
var refusalsOfCertificate = []int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, 496}

func (t *transaction) observe(response *http.Response) error {
	if !slices.Contains(refusalsOfCertificate, response.StatusCode) {
		t.server.upstream.waiveCertificate(t.route.authority)
	} else if t.server.upstream.askedForCertificate(t.route.authority) {
		t.server.ledger.failed(t.record.Request.Host, certificateAdvice(t.route.authority))
	}
	t.tape(response)
	plan := t.sendHead(response.StatusCode, response.Header)
	if plan.Stream {
		response.Body = t.watchStream(response, plan)
		return nil
	}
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
	if t.r.Context().Err() != nil || t.record.Received != 0 || t.record.upload.isWithheld() {
		panic(http.ErrAbortHandler)
	}
	why := t.server.upstream.explain(t.route.authority, err)
	t.server.ledger.failed(t.record.Request.Host, why)
	if turnedAway := isAlert(err) && t.server.upstream.askedForCertificate(t.route.authority); t.delivery.mayHaveArrived() && !turnedAway {
		t.record.fail(timeline.Dropped)
		panic(http.ErrAbortHandler)
	}
	t.record.upload.drain(t.w)
	t.record.fail(timeline.Refused)
	t.reply(mockapi.Reply{
		Status: http.StatusBadGateway,
		Header: http.Header{"Content-Type": {"text/plain; charset=utf-8"}},
		Body:   []byte("retrylint could not reach " + t.record.Request.Host + ": " + why + "\n"),
	})
}
