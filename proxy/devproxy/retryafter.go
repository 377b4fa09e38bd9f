package devproxy

import (
	"strings"
	"time"

	"retrylint/proxy/fault"
	"retrylint/proxy/mockapi"
)

// holds is RetryAfterPlugin: it refuses requests while a wait that another
// plugin asked for is running.
type holds map[string]hold

type hold struct {
	until time.Time
	// renewal is the wait that an early request starts again, or 0 if it only
	// gets what is left.
	renewal time.Duration
}

// start begins a wait that each early request starts over.
func (h holds) start(r fault.Request, path string, wait time.Duration) {
	if wait > 0 {
		h[holdKey(r.Host, path)] = hold{r.Now.Add(wait), wait}
	}
}

func (h holds) Decide(r fault.Request) fault.Decision {
	key := holdKey(r.Host, r.Path())
	left := fault.WaitLeft(r.Now, h[key].until)
	if left == 0 {
		delete(h, key)
		return fault.Decision{}
	}
	if renewal := h[key].renewal; renewal > 0 {
		left = renewal
		h.start(r, r.Path(), renewal)
	}
	return throttle(r, left)
}

// throttle gives the wait even at an API that never does, as the file asks for it.
func throttle(r fault.Request, wait time.Duration) fault.Decision {
	reply := r.Responder.Refuse(r.Request, mockapi.Refusal{Kind: mockapi.RateLimited, Wait: wait, Now: r.Now})
	return fault.Decision{Reply: &reply, Wait: wait}
}

// holdKey is the host, and on Graph the path segment after the version too.
func holdKey(host, path string) string {
	if strings.Contains(host, "graph.microsoft.") || strings.HasPrefix(host, "microsoftgraph.") {
		if segments := strings.SplitN(path, "/", 4); len(segments) > 2 {
			return host + "/" + segments[2]
		}
	}
	return host
}
