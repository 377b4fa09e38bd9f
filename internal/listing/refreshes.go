package listing

import (
	"net/http"
	"slices"
	"time"

	"retrylint/analyze"
	"retrylint/analyze/attempt"
	"retrylint/timeline"
)

// addRefreshes adds the other half of an auth-loop: the token requests between
// its 401s, or the 401s just before its token requests.
func (e evidence) addRefreshes(findings []analyze.Finding, exchanges Exchanges) {
	loops := slices.DeleteFunc(slices.Clone(findings), func(f analyze.Finding) bool { return f.Rule != "auth-loop" })
	if len(loops) == 0 {
		return
	}
	for exchange := range exchanges {
		if slices.ContainsFunc(loops, func(loop analyze.Finding) bool { return belongsTo(loop.Evidence, exchange) }) {
			e.add(requestOf(exchange), 0)
		}
	}
}

func belongsTo(loop []analyze.Step, exchange *timeline.Exchange) bool {
	first, last := loop[0], loop[len(loop)-1]
	if exchange.Sent > last.Sent {
		return false
	}
	if first.Status == http.StatusUnauthorized {
		return exchange.Sent >= first.Sent && attempt.IsSavedGrant(exchange)
	}
	return exchange.Response.Status == http.StatusUnauthorized && first.Sent.Sub(exchange.Received) <= time.Second
}
