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
	asked    fault.Request
	decision fault.Decision
	delivery delivery
	// watched says that its host is in scope, forwarded that a server is answering
	// it, and held that nothing will.
	watched, forwarded, held bool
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
	t.serve()
}

func (t *transaction) serve() {
	request := t.describe()
	watched, passes := t.place()
	if passes {
		t.forward()
		return
	}
	if t.watched = watched; watched {
		if t.server.options.Observe != nil {
			t.record.observe = t.tell
		}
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
	case t.decision.Drop:
		t.drop()
	case t.decision.HangUp:
		t.openStream(timeline.EndedByServer)
	case t.decision.Reply != nil:
		t.reply(*t.decision.Reply)
	default:
		t.answer()
	}
}

// mayBeRefused spares what a program needs before it can make its real calls.
func (t *transaction) mayBeRefused() bool {
	options := &t.server.options
	return options.Plan != nil && t.r.Method != http.MethodOptions && (options.ThrottleSignIn || !provider.IsSignIn(&t.record.Request))
}

func (t *transaction) decide() {
	request := new(t.record.Request)
	t.asked = fault.Request{Request: request, Responder: t.responder(), Code: t.record.Code, Stream: provider.ChannelOf(request) == provider.Stream}
	t.server.planMu.Lock()
	defer t.server.planMu.Unlock()
	t.asked.Now = time.Now()
	t.decision = fault.Decide(t.server.options.Plan, t.asked)
	if reply := t.decision.Reply; reply != nil && reply.Status == http.StatusUnauthorized && t.server.player != nil {
		t.server.player.Revoke()
	}
}

// A Passage is an exchange, and what the proxy did about it.
type Passage struct {
	Exchange *timeline.Exchange
	// Asked is what the plan decided on. It is zero if the plan was not asked.
	Asked    fault.Request
	Decision fault.Decision
	// Held says that it was left unanswered.
	Held bool
}

func (t *transaction) tell(exchange *timeline.Exchange) {
	t.server.options.Observe(Passage{exchange, t.asked, t.decision, t.held})
}

func (t *transaction) responder() *mockapi.Responder {
	return mockapi.For(t.server.options.Provider, &t.record.Request)
}

// sendHead makes the last changes to a response's head and records it. It
// returns the plan for the body.
func (t *transaction) sendHead(status int, header http.Header) timeline.BodyPlan {
	maps.Copy(header, t.decision.Header)
	if t.decision.Refuses() || t.decision.Spent {
		t.awaitLatency()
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

func (t *transaction) awaitLatency() {
	select {
	case <-time.After(fault.Latency):
	case <-t.r.Context().Done():
		panic(http.ErrAbortHandler)
	}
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
