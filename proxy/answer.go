package proxy

import (
	"net/http"
	"slices"
	"time"

	"retrylint/provider"
	"retrylint/proxy/mockapi"
	"retrylint/proxy/replay"
	"retrylint/redact"
	"retrylint/timeline"
)

// A WritePolicy says what becomes of a request that might change something, and
// that is neither refused nor replayed.
type WritePolicy uint8

const (
	// ForwardWrites sends it to its API.
	ForwardWrites WritePolicy = iota
	// HoldWrites leaves it unanswered.
	HoldWrites
	// FakeWrites makes up a success.
	FakeWrites
)

// A Held is a request that was left unanswered, since any answer would be a lie
// that its sender might act on.
type Held struct {
	// Endpoint is its method, host and path template, without secrets.
	Endpoint string
	// Write says that the policy for writes held it. Otherwise no success could be
	// made up for it.
	Write bool
}

// maxHeld bounds the endpoints that an Account names as held.
const maxHeld = 100

// answer deals with a request that meets no fault.
func (t *transaction) answer() {
	options := &t.server.options
	if t.replay() {
		return
	}
	guarded := !options.Offline && options.Writes != ForwardWrites && provider.MayWrite(&t.record.Request)
	switch {
	case guarded && options.Writes == HoldWrites:
		t.hold(true)
	case options.Offline && t.r.Method == http.MethodGet && provider.ChannelOf(&t.record.Request) == provider.Stream:
		t.openStream(timeline.StillOpen)
	case guarded || options.Offline:
		reply, shaped := t.makeUp()
		if !shaped {
			t.hold(false)
		}
		t.server.ledger.madeUp(t.record.Request.Host, guarded, options.Offline && options.Replay != nil)
		t.keep(reply, false)
		t.reply(reply)
	default:
		t.forward()
	}
}

func (t *transaction) replay() (found bool) {
	if t.server.player == nil {
		return false
	}
	reply, open, found := t.server.player.Answer(replay.Question{Request: &t.record.Request, Now: time.Now(), Whole: t.wholeBody})
	if !found {
		return false
	}
	t.keep(reply, open)
	reply.Header.Del("Date")
	if open {
		t.sendStream(reply, timeline.StillOpen)
	} else {
		t.reply(reply)
	}
	return true
}

func (t *transaction) wholeBody() timeline.Body {
	t.record.upload.drain(t.w)
	return t.record.upload.finish()
}

// makeUp stands in for the API, where its answer can be shaped.
func (t *transaction) makeUp() (mockapi.Reply, bool) {
	if methods := t.r.Header["Access-Control-Request-Method"]; methods != nil && t.r.Method == http.MethodOptions {
		return mockapi.Reply{Status: http.StatusNoContent, Header: http.Header{
			"Access-Control-Allow-Methods": methods,
			"Access-Control-Allow-Headers": t.r.Header["Access-Control-Request-Headers"],
		}}, true
	}
	return t.responder().Succeed(&t.record.Request, time.Now(), t.server.options.TokenLife)
}

// hold never returns: it leaves the request unanswered until its sender goes away.
func (t *transaction) hold(write bool) {
	request := &t.record.Request
	t.record.upload.drain(t.w)
	t.held = true
	t.record.fail(timeline.Lost)
	t.server.ledger.hold(Held{request.Method + " " + request.Host + timeline.PathTemplate(redact.Path(request.Path())), write})
	<-t.r.Context().Done()
	panic(http.ErrAbortHandler)
}

// HeldAt is when a request was first held, or zero.
func (s *Server) HeldAt() time.Time {
	s.ledger.mu.Lock()
	defer s.ledger.mu.Unlock()
	return s.ledger.heldAt
}

func (l *ledger) hold(held Held) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.heldAt.IsZero() {
		l.heldAt = time.Now()
	}
	if len(l.held) < maxHeld && !slices.Contains(l.held, held) {
		l.held = append(l.held, held)
	}
}

func (l *ledger) madeUp(host string, write, missedReplay bool) {
	if missedReplay {
		l.add(notReplayed, host)
	}
	if write {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.fakedWrites++
	}
}
