package proxy

import (
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"retrylint/provider"
	"retrylint/proxy/fault"
	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

// Latency delays every "slow down" as a network would. Without it, the first
// request of a burst would be refused before its fellows had left, and they
// would seem to have ignored the refusal.
const Latency = 50 * time.Millisecond

// A transaction is one request on its way through the proxy.
type transaction struct {
	server *Server
	w      http.ResponseWriter
	r      *http.Request
	// destination is the URL that the client means.
	destination *url.URL
	// reversed says that the client addressed the proxy in place of the target.
	reversed bool
	route    route
	record   record
	decision fault.Decision
	delivery delivery
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.handlers.RLock()
	defer s.handlers.RUnlock()
	switch {
	case s.closing.Err() != nil:
		panic(http.ErrAbortHandler)
	case r.Method == http.MethodConnect:
		s.serveConnect(w, r)
		return
	}
	t := &transaction{server: s, w: w, r: r}
	if !t.findDestination() {
		http.Error(w, "retrylint is a proxy: name it in HTTPS_PROXY, or start it with --target.", http.StatusBadRequest)
		return
	}
	if client := connectionOf(r).tlsClient; client != (tlsClient{}) {
		s.activity.change(client, 1, s.recorder.now())
		defer func() { s.activity.change(client, -1, s.recorder.now()) }()
	}
	t.serve()
}

func (t *transaction) serve() {
	options := &t.server.options
	request := t.describe()
	watched, passes := t.place()
	if passes {
		t.forward()
		return
	}
	if watched {
		t.server.recorder.begin(&t.record, connectionOf(t.r))
		// This counts only if nothing else has delivered the exchange.
		defer t.abandon()
	}
	var err error
	if request.Body, err = t.record.upload.preview(t.r); err != nil {
		panic(http.ErrAbortHandler)
	}

	if watched && t.mayBeRefused() {
		t.decide()
	}
	switch {
	case t.decision.Reply != nil:
		t.reply(*t.decision.Reply)
	case options.Offline:
		t.reply(t.madeUpAnswer())
	case options.HoldWrites && provider.MayWrite(request):
		t.server.ledger.heldWrite()
		t.reply(t.madeUpAnswer())
	default:
		t.forward()
	}
}

// mayBeRefused spares what a program needs before it can make its real calls.
func (t *transaction) mayBeRefused() bool {
	options := &t.server.options
	return options.Plan != nil && t.r.Method != http.MethodOptions && !isWebSocket(t.r) &&
		(options.ThrottleSignIn || !provider.IsSignIn(&t.record.Request))
}

func isWebSocket(r *http.Request) bool {
	return strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
}

func (t *transaction) decide() {
	request := fault.Request{Request: &t.record.Request, Responder: t.responder()}
	t.server.planMu.Lock()
	defer t.server.planMu.Unlock()
	request.Now = time.Now()
	t.decision = t.server.options.Plan.Decide(request)
}

func (t *transaction) responder() *mockapi.Responder {
	return mockapi.For(t.server.options.Provider, &t.record.Request)
}

// sendHead makes the last changes to a response's head and records it. It
// returns the plan for the body.
func (t *transaction) sendHead(status int, header http.Header) timeline.BodyPlan {
	maps.Copy(header, t.decision.Header)
	if t.decision.Reply != nil || t.decision.Spent {
		select {
		case <-time.After(Latency):
		case <-t.r.Context().Done():
			panic(http.ErrAbortHandler)
		}
	}
	plan := t.record.answer(status, header)
	if t.reversed {
		t.keepLinksOnProxy(header)
	}
	if _, typed := header["Content-Type"]; !typed {
		t.w.Header()["Content-Type"] = nil // Or net/http would guess one.
	}
	return plan
}

// keepLinksOnProxy stops redirects and page links from leading the client of a
// reverse proxy straight to the target.
func (t *transaction) keepLinksOnProxy(header http.Header) {
	target := t.server.options.Target
	base := target.Scheme + "://" + timeline.CanonicalHost(target.Scheme, target.Host) + strings.TrimSuffix(target.EscapedPath(), "/")
	for _, name := range []string{"Location", "Link"} {
		for i, value := range header[name] {
			header[name][i] = strings.ReplaceAll(value, base+"/", "http://"+t.r.Host+"/")
		}
	}
}
