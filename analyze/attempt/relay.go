package attempt

import (
	"net/netip"
	"time"

	"retrylint/timeline"
)

// relayDelay is the longest that a sidecar takes to pass a response on.
const relayDelay = 100 * time.Millisecond

// relays finds the requests that a capture holds twice: on their way to a
// sidecar or reverse proxy, and from there to the server. The second leg ends
// first, and stands for both.
type relays struct {
	legs [16]leg
	next int
	// server is the latest leg's, and streak counts the legs in a row that went there.
	server netip.AddrPort
	streak int
}

// A leg is what is remembered of an exchange that may have been a second leg.
type leg struct {
	sent, received       timeline.Instant
	server               netip.AddrPort
	client, user         string
	method, host, target string
	status               int
}

// isFirstLeg takes each exchange in turn, with the user that it was forwarded for.
func (r *relays) isFirstLeg(exchange *timeline.Exchange, user string) bool {
	if !exchange.Server.IsValid() || exchange.Response.Status == 0 {
		return false
	}
	request, now := &exchange.Request, &r.legs[r.next]
	r.next = (r.next + 1) % len(r.legs)
	*now = leg{
		exchange.Sent, exchange.Received, exchange.Server, exchange.Client, user,
		request.Method, request.Host, request.Target, exchange.Response.Status,
	}
	if r.streak++; r.server != now.server {
		r.server, r.streak = now.server, 1
	}
	if r.streak >= len(r.legs) {
		return false
	}
	var second *leg
	for i := range r.legs {
		// Among identical requests, each is passed on in its turn.
		if other := &r.legs[i]; other.sent >= now.sent && other.continues(now) && (second == nil || other.received < second.received) {
			second = other
		}
	}
	if second != nil {
		*second = leg{}
	}
	return second != nil
}

func (l *leg) continues(first *leg) bool {
	if l.server == first.server || l.received > first.received || first.received.Sub(l.received) > relayDelay {
		return false
	}
	same := l.status == first.status && l.method == first.method && l.target == first.target
	// A proxy that rewrites Host shows itself by naming the user.
	passedOn := l.host == first.host || l.user != "" && l.user != first.user
	relay := first.server.Addr().Unmap()
	return same && passedOn && (relay.IsLoopback() || relay.String() == l.client)
}
