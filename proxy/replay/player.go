package replay

import (
	"net/http"
	"sync"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/proxy/mockapi"
	"retrylint/redact"
	"retrylint/timeline"
)

// A Player gives a recording's answers to one run.
type Player struct {
	recording *Recording
	tokenLife time.Duration

	mu   sync.Mutex
	uses map[*Answer]int
	// revoked says that the program has been told that its token is no good.
	revoked bool
}

// Play starts from the beginning. A token that no API would take is said to
// expire after tokenLife.
func (r *Recording) Play(tokenLife time.Duration) *Player {
	return &Player{recording: r, tokenLife: tokenLife, uses: map[*Answer]int{}}
}

// Revoke has each later sign-in get a token that differs from those before it.
func (p *Player) Revoke() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.revoked = true
}

// A Question is a request to be answered.
type Question struct {
	*timeline.Request
	Now time.Time
	// Whole reads the rest of the body, after which it cannot be forwarded.
	Whole func() timeline.Body
}

// How like a recorded request is to a live one. Higher is closer.
const (
	samePath = 2 * iota
	sameQuery
	samePreview
	sameRequest
)

// Answer finds the recorded request most like this one. Equals take turns in
// their recorded order, and the last of them then stays. It reports whether the
// reply is a stream that stays open.
func (p *Player) Answer(q Question) (reply mockapi.Reply, open, found bool) {
	best, uses, revoked := p.choose(p.candidates(q))
	if best == nil {
		return reply, false, false
	}
	reply = mockapi.Reply{Status: best.Status, Header: best.Header.Clone(), Body: best.Body}
	reply.Header.Del(openField)
	if renew := revoked && uses > 1; (renew || p.recording.saved) && provider.IsSignIn(q.Request) {
		reply.Header.Del("Content-Encoding")
		reply.Body = reissue(best.exchange(keepBodies{}).Response.Body.Data, renew, q.Now, p.tokenLife)
	}
	return reply, best.Open, true
}

// candidates returns the closest answers that are close enough.
func (p *Player) candidates(q Question) []*Answer {
	r, now := p.recording, timeline.At(q.Now)
	least := samePreview
	keys := []attempt.Key{r.identity.KeyOf(q.Request, now)}
	switch {
	case r.saved:
		masked := *q.Request
		masked.Target = redact.Target(masked.Target)
		least, keys = samePath, append(keys, r.identity.KeyOf(&masked, now))
	case provider.MayWrite(q.Request):
		least = sameRequest
	}
	whole := sync.OnceValue(func() attempt.Key { return r.keyWith(*q.Request, q.Whole(), now) })

	var closest []*Answer
	for _, key := range keys {
		for _, answer := range r.at(q.Method, key) {
			score := samePath
			switch same := answer.key.Request == key.Request; {
			case answer.Status == http.StatusNotModified && validators(&answer.Request) != validators(q.Request):
				continue // It is no use without the recorder's cache.
			case same && (!q.Body.Missing && !q.Body.Cut || answer.wholeKey == whole()):
				score = sameRequest
			case same:
				score = samePreview
			case answer.key.Route == key.Route:
				score = sameQuery
			}
			if sameVariant(&answer.Request, q.Request) {
				score++
			}
			if score > least {
				least, closest = score, nil
			}
			if score == least {
				closest = append(closest, answer)
			}
		}
	}
	return closest
}

// sameVariant tells apart the answers that one request has for different
// formats, and before and after a challenge to sign in.
func sameVariant(recorded, live *timeline.Request) bool {
	return recorded.Header.Get("accept") == live.Header.Get("accept") &&
		recorded.Header.Has("authorization") == live.Header.Has("authorization")
}

func validators(request *timeline.Request) string {
	return request.Header.Get("if-none-match") + request.Header.Get("if-modified-since")
}

func (p *Player) choose(candidates []*Answer) (best *Answer, uses int, revoked bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, best = range candidates {
		if p.uses[best] == 0 {
			break
		}
	}
	p.uses[best]++
	return best, p.uses[best], p.revoked
}
