package analyze

import (
	"maps"
	"slices"
	"strings"

	"retrylint/analyze/attempt"
	"retrylint/analyze/link"
	"retrylint/provider"
	"retrylint/timeline"
)

// maxDoubts bounds the failed writes followed for one caller at one host.
const maxDoubts = 64

// lookups finds the writes that were resent only after their sender had asked
// whether the first took effect. It is by caller and host.
type lookups map[uint64][]doubt

// A doubt is a write that failed.
type doubt struct {
	request uint64
	path    string
	// lookedUp is when the first read about it was answered, or 0.
	failed, lookedUp timeline.Instant
}

// observe sets LookedUp on a write that follows a look-up.
func (l lookups) observe(next *attempt.Attempt) {
	writes := next.Effect == provider.Writes
	if len(l) == 0 && (!writes || !next.Transient()) {
		return
	}
	key := next.CallerAtHost()
	doubts := l[key]
	if next.Effect == provider.Reads && (next.Succeeded() || next.Signal.Kind == provider.NotYet) {
		for i := range doubts {
			if d := &doubts[i]; d.lookedUp == 0 && next.Issued.Add(attempt.ClockGrain) >= d.failed && asksAbout(next.Target, d.path) {
				d.lookedUp = next.Answered
			}
		}
	}
	if !writes {
		return
	}
	if i := slices.IndexFunc(doubts, func(d doubt) bool { return d.request == next.Request }); i >= 0 {
		next.LookedUp = doubts[i].lookedUp != 0 && doubts[i].lookedUp <= next.Issued.Add(attempt.ClockGrain)
		doubts = slices.Delete(doubts, i, i+1)
	}
	if next.Transient() && !next.Signal.Kind.IsThrottle() {
		doubts = append(doubts[max(len(doubts)+1-maxDoubts, 0):], doubt{request: next.Request, path: strings.Clone(next.Path()), failed: next.Answered})
	}
	if l[key] = doubts; len(doubts) == 0 {
		delete(l, key)
	}
}

func (l lookups) forget(now timeline.Instant) {
	maps.DeleteFunc(l, func(_ uint64, doubts []doubt) bool { return now.Sub(doubts[len(doubts)-1].failed) > link.CallLifetime })
}

// asksAbout reports whether a read is a search, or names the record or
// collection that a write went to.
func asksAbout(read, written string) bool {
	read, written = strings.ToLower(read), strings.ToLower(strings.TrimSuffix(written, "/"))
	readPath, _, _ := strings.Cut(read, "?")
	parent, noun := written[:max(strings.LastIndexByte(written, '/'), 0)], written[strings.LastIndexByte(written, '/')+1:]
	noun, _, _ = strings.Cut(noun, ".")
	if strings.HasPrefix(readPath+"/", written+"/") || len(noun) > 3 && strings.Contains(read, strings.TrimSuffix(noun, "s")) {
		return true
	}
	// The write was an action, as in /orders/7/refund or /orders/create.
	if parent != "" && (strings.TrimSuffix(readPath, "/") == parent || slices.Contains(actions, noun) && strings.HasPrefix(readPath, parent+"/")) {
		return true
	}
	return slices.ContainsFunc(searches, func(word string) bool { return strings.Contains(readPath, word) })
}

var (
	actions  = []string{"create", "add", "new", "submit", "send", "insert"}
	searches = []string{"search", "lookup", "query", "graphql", ".history", ".list"}
)
