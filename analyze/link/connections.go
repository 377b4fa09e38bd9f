package link

import (
	"cmp"
	"slices"
)

// byWorker splits arrivals by connection where each worker keeps its own, and
// otherwise returns them whole.
func byWorker(arrivals []arrival) [][]arrival {
	if !ownConnections(arrivals) {
		return [][]arrival{arrivals}
	}
	slices.SortStableFunc(arrivals, func(a, b arrival) int { return cmp.Compare(a.connection, b.connection) })
	var parts [][]arrival
	for len(arrivals) > 0 {
		size := 1
		for size < len(arrivals) && arrivals[size].connection == arrivals[0].connection {
			size++
		}
		parts, arrivals = append(parts, arrivals[:size]), arrivals[size:]
	}
	return parts
}

// ownConnections reports whether no pool would have chosen these connections. A
// pool takes an idle one by a fixed order, and lends it to other requests too.
func ownConnections(arrivals []arrival) bool {
	first := arrivals[0].connection
	if slices.ContainsFunc(arrivals, func(a arrival) bool { return a.connection == 0 || a.Attempt != nil && a.Retries > 0 }) ||
		!slices.ContainsFunc(arrivals, func(a arrival) bool { return a.connection != first }) {
		return false
	}
	lastUse := map[uint32]int{}
	for i, a := range arrivals {
		lastUse[a.connection] = i
	}
	var choices, latest, longestIdle, oldest, failures, kept, lent float64
	var open []*arrival // the latest on each connection that is used again, by the age of the connection
	for i := range arrivals {
		a := &arrivals[i]
		idle := slices.DeleteFunc(slices.Clone(open), func(b *arrival) bool { return b.end > a.start })
		at := slices.IndexFunc(open, func(b *arrival) bool { return b.connection == a.connection })
		if opened := a.Attempt != nil && a.Issued < a.Sent; len(idle) > 1 && at >= 0 || len(idle) > 0 && at < 0 && opened {
			byEnd := func(a, b *arrival) int { return cmp.Compare(a.end, b.end) }
			choices++
			latest += count(slices.MaxFunc(idle, byEnd).connection == a.connection)
			longestIdle += count(slices.MinFunc(idle, byEnd).connection == a.connection)
			oldest += count(idle[0].connection == a.connection)
		}
		failures += count(a.failed)
		if at < 0 {
			at, open = len(open), append(open, a)
		} else if open[at].failed && a.Attempt != nil {
			kept, lent = kept+count(!a.Interleaved), lent+count(a.Interleaved)
		}
		if open[at] = a; lastUse[a.connection] == i {
			open = slices.Delete(open, at, at+1)
		}
		if len(open) > MaxTogether {
			return false
		}
	}
	ordered := latest > latestFirst*choices || longestIdle > longestIdleFirst*choices || oldest > oldestFirst*choices
	return choices >= leastChoices && !ordered && kept >= keptConnections*failures && lent <= lentConnections*kept
}

func count(is bool) float64 {
	if is {
		return 1
	}
	return 0
}
