package proxy

import (
	"cmp"
	"net"
	"strings"

	"retrylint/timeline"
)

// findDestination fails for a request to the proxy itself, if there is no target.
func (t *transaction) findDestination() bool {
	conn, to := connectionOf(t.r), *t.r.URL
	t.destination, t.route = &to, conn.route
	switch plain := conn.diverted && !conn.secure(); {
	case conn.route.authority == "":
	case plain && to.Host != "":
		t.route = conn.route.onward(t.r, "")
	case plain:
		// Only the request can name the host.
		name, _ := timeline.SplitHost(cmp.Or(t.r.Host, conn.route.authority))
		_, port := timeline.SplitHost(conn.route.authority)
		to.Scheme, to.Host = "http", net.JoinHostPort(strings.ToLower(name), port)
	case conn.secure():
		to.Scheme, to.Host = "https", conn.route.authority
	default:
		to.Scheme, to.Host = "http", conn.route.authority
	}
	if to.Host == "" || t.server.isOwnAddress(to.Host) {
		target := t.server.options.Target
		if target == nil {
			return false
		}
		to.Scheme, to.Host, t.route, t.reversed = target.Scheme, target.Host, route{}, true
		to.Path, to.RawPath = strings.TrimSuffix(target.Path, "/")+to.Path, strings.TrimSuffix(target.EscapedPath(), "/")+to.EscapedPath()
	}
	t.route.authority = to.Host
	return true
}

// sentTarget is the path and query just as the client wrote them.
func (t *transaction) sentTarget() string {
	target := t.r.RequestURI
	if t.r.URL.Host == "" {
		return target
	}
	_, afterSlashes, _ := strings.Cut(target, "://")
	_, target = timeline.CutAuthority(afterSlashes)
	return "/" + strings.TrimPrefix(target, "/")
}

// describe starts the record with the request's head.
func (t *transaction) describe() *timeline.Request {
	options := &t.server.options
	authority, target := cmp.Or(t.r.Host, t.destination.Host), t.sentTarget()
	if options.Witness != nil {
		t.record.Code = options.Witness.CallSite(timeline.Sending{
			Port: connectionOf(t.r).port, Method: t.r.Method, Target: target, Multiplexed: t.r.ProtoMajor == 2,
		})
	}
	if t.reversed {
		authority, target = t.destination.Host, strings.TrimSuffix(options.Target.EscapedPath(), "/")+target
	}
	t.record.recorder = t.server.recorder
	t.record.Request = timeline.Request{
		Method: t.r.Method, Scheme: t.destination.Scheme, Host: timeline.CanonicalHost(t.destination.Scheme, authority),
		Target: target, Header: convertHeader(t.r.Header),
	}
	if t.r.ProtoMajor == 2 {
		t.record.Protocol = timeline.HTTP2
	}
	t.record.upload = newUpload(t.r, options.Dialects.RequestBody(&t.record.Request))
	return &t.record.Request
}

// place says whether the request is to be recorded, or sent on unread, or
// neither, and enters its host in the ledger.
func (t *transaction) place() (watched, passes bool) {
	s, conn, host := t.server, connectionOf(t.r), t.record.Request.Host
	if t.reversed {
		// Naming a target beats NO_PROXY.
		watched = s.scope.Includes(host)
		passes = !watched && !s.options.Offline
	} else {
		watched, passes = s.scope.Watches(host), s.passes(host, t.route, conn.diverted)
	}
	if conn.secure() {
		s.ledger.met(conn.tlsClient, true)
	}
	switch {
	case passes:
		s.ledger.add(passedThrough, host)
	case !watched:
		s.ledger.add(outOfScope, host)
	}
	return watched, passes
}

// abandon records a request that got no answer. One whose body never came was
// an attempt all the same, and the client did not call it off.
func (t *transaction) abandon() {
	switch {
	case t.record.place == nil:
	case t.record.upload.isWithheld() && !t.server.stopping.Load():
		t.record.fail(timeline.Dropped)
	default:
		t.record.fail(timeline.Cancelled)
	}
}
