package devproxy

import (
	"strings"
	"time"

	"retrylint/proxy/fault"
	"retrylint/proxy/mockapi"
)

// holds is RetryAfterPlugin: it refuses requests while a wait that another
// plugin asked for is running.
type holds map[string]time.Time

func (h holds) add(r fault.Request, wait time.Duration) { h[holdKey(r)] = r.Now.Add(wait) }

func (h holds) Decide(r fault.Request) fault.Decision {
	key := holdKey(r)
	left := fault.WaitLeft(r.Now, h[key])
	if left == 0 {
		delete(h, key)
		return fault.Decision{}
	}
	return r.Refuse(mockapi.Refusal{Kind: mockapi.RateLimited, Wait: left})
}

// holdKey is the host, and on Graph the path segment after the version too.
func holdKey(r fault.Request) string {
	if strings.Contains(r.Host, "graph.microsoft.") || strings.HasPrefix(r.Host, "microsoftgraph.") {
		if segments := strings.SplitN(r.Path(), "/", 4); len(segments) > 2 {
			return r.Host + "/" + segments[2]
		}
	}
	return r.Host
}
