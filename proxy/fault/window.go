package fault

import (
	"time"

	"retrylint/proxy/mockapi"
)

// A Window is a fixed-window rate limit. It opens at the first request, and
// again at the first one after its end.
type Window struct {
	Limit  int
	Length time.Duration

	used int
	end  time.Time
}

// Take charges a request to the window. It returns what remains, which is
// negative if the request is over the limit, and when the window ends.
func (w *Window) Take(cost int, now time.Time) (remaining int, end time.Time) {
	if WaitLeft(now, w.end) == 0 {
		w.used, w.end = 0, nextSecond(now.Add(w.Length))
	}
	w.used += cost
	return w.Limit - w.used, w.end
}

// windows is the plan that gives each host a Window.
type windows struct {
	fresh Window
	// silentFor is how many of a window's requests get no headers.
	silentFor int
	hosts     map[string]*Window
}

func newWindows(limit int, length time.Duration, silentFor int) *windows {
	return &windows{fresh: Window{Limit: limit, Length: length}, silentFor: silentFor, hosts: map[string]*Window{}}
}

func (p *windows) Decide(r Request) Decision {
	window := p.hosts[r.Host]
	if window == nil {
		if len(p.hosts) == maxTracked {
			return Decision{}
		}
		window = new(p.fresh)
		p.hosts[r.Host] = window
	}
	remaining, end := window.Take(1, r.Now)
	state := mockapi.Refusal{Kind: mockapi.WindowSpent, Wait: end.Sub(r.Now), Limit: window.Limit, Remaining: max(remaining, 0), Now: r.Now}
	if remaining < 0 {
		return r.Refuse(state)
	}
	if window.used <= p.silentFor {
		return Decision{}
	}
	decision := Decision{Header: r.Responder.WindowHeaders(state)}
	if remaining == 0 && len(decision.Header) > 0 {
		decision.Spent, decision.Wait = true, state.Wait
	}
	return decision
}
