package loop

import (
	"slices"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/timeline"
)

// maxServers bounds the streams and hosts whose "retry:" is remembered.
const maxServers = 1 << 12

// reconnects follows the streams, sockets and connections that keep failing.
type reconnects struct {
	// streams is by resource, and connects, which have none, by server.
	streams, connects episodes
	// served holds the latest stream of a resource or host, or the latest to set a wait.
	served map[uint64]provider.StreamReading
}

func (r *reconnects) add(next *attempt.Attempt) {
	if next.IsConnect {
		r.connects.addTrouble(serverOf(next), next)
		return
	}
	if len(r.connects.open) > 0 && next.Outcome == timeline.Answered {
		r.connects.addRelief(serverOf(next), next)
	}
	if next.Stream != nil {
		r.remember(next.Resource, next.Stream.StreamReading)
		r.remember(next.Host.Digest, next.Stream.StreamReading)
	}
	switch {
	case troubled(next):
		r.streams.addTrouble(next.Resource, next)
	case len(r.streams.open) > 0 && next.Outcome != timeline.Lost && next.Outcome != timeline.Cancelled:
		r.streams.addRelief(next.Resource, next)
	}
}

// serverOf is the same for the address and the name of a local server, since a
// connection that it refuses before its first request shows only the address.
func serverOf(a *attempt.Attempt) uint64 {
	if a.Host.Local {
		return uint64(a.Host.Port)
	}
	return a.Host.Digest
}

func (r *reconnects) remember(key uint64, reading provider.StreamReading) {
	if r.served == nil || len(r.served) == maxServers {
		r.served = map[uint64]provider.StreamReading{}
	}
	if reading.SetsRetry || !r.served[key].SetsRetry {
		r.served[key] = reading
	}
}

func (r *reconnects) close(now timeline.Instant) []*Loop {
	return append(r.streams.close(now, r.storms), r.connects.close(now, r.storms)...)
}

func (r *reconnects) preview() []*Loop {
	return append(r.streams.preview(r.storms), r.connects.preview(r.storms)...)
}

func lasted(a *attempt.Attempt) bool { return a.Ended().Sub(a.Sent) >= timeline.StreamWatch }

// cutShort reports whether a stream or socket ended before it was of any use.
func cutShort(a *attempt.Attempt) bool { return a.Stream != nil && a.Stream.EndedEarly() }

// troubled reports whether an opening leaves the next wait to the client. One
// that failed only after a long time was a long poll.
func troubled(a *attempt.Attempt) bool {
	return a.IsConnect || cutShort(a) || a.Channel != provider.Call && a.Transient() && !a.Hinted() && !lasted(a)
}

// broke reports whether an opening failed with no status to say so. Failures
// with one are the business of the rules on retries.
func broke(a *attempt.Attempt) bool {
	return cutShort(a) || a.Outcome != timeline.Answered
}

func (r *reconnects) storms(e *episode) (loops []*Loop) {
	if len(e.attempts) < fewestRounds {
		return nil
	}
	for _, openings := range byClient(e.inOrder()) {
		for run := range runsOf(openings) {
			if loop := r.storm(e, run); loop != nil {
				loops = append(loops, loop)
			}
		}
	}
	return loops
}

// byClient sorts the openings of one resource by caller and request. A client
// that fetches a token or a session for each opening never sends the same
// twice, so the openings that stand alone are taken together.
func byClient(openings []*attempt.Attempt) (clients [][]*attempt.Attempt) {
	if slices.ContainsFunc(openings, isConnect) {
		return connectsByClient(openings)
	}
	var alone []*attempt.Attempt
	for _, group := range groupBy(openings, (*attempt.Attempt).CallerAndRequest) {
		if len(group) == 1 {
			alone = append(alone, group[0])
		} else {
			clients = append(clients, group)
		}
	}
	return append(clients, groupBy(alone, func(a *attempt.Attempt) uint64 {
		// With another query it may be another job, unless it came to nothing.
		if a.Stream != nil && a.Stream.Socket && (a.Stream.Yield == provider.Nothing || !cutShort(a)) {
			return 0
		}
		return a.Request
	})...)
}

// connectsByClient gives each client all the requests that got through, whose
// callers cannot be matched with a bare address.
func connectsByClient(openings []*attempt.Attempt) (clients [][]*attempt.Attempt) {
	seen := map[uint64]bool{}
	for _, a := range openings {
		if a.IsConnect && !seen[a.CallerAndRequest()] && len(seen) < mostClients {
			seen[a.CallerAndRequest()] = true
			clients = append(clients, slices.DeleteFunc(slices.Clone(openings), func(other *attempt.Attempt) bool {
				return other.IsConnect && other.CallerAndRequest() != a.CallerAndRequest()
			}))
		}
	}
	return clients
}

func isConnect(a *attempt.Attempt) bool { return a.IsConnect }

// groupBy keeps the order of the attempts, and of the groups' first members.
func groupBy(attempts []*attempt.Attempt, key func(*attempt.Attempt) uint64) (groups [][]*attempt.Attempt) {
	places := map[uint64]int{}
	for _, a := range attempts {
		place, known := places[key(a)]
		if !known {
			place, groups = len(groups), append(groups, nil)
			places[key(a)] = place
		}
		groups[place] = append(groups[place], a)
	}
	return groups
}
