package analyze

import (
	"cmp"
	"slices"
	"time"
)

const (
	// herdSpread is how close together first failures are in one herd.
	herdSpread = time.Second
	// maxHerd keeps the work per call bounded; a larger herd is split.
	maxHerd = 64
)

// gatherHerds groups the calls that one client had fail at about one time and
// then retried on its own schedule.
func gatherHerds(calls []*Call) {
	var members []*Call
	for _, call := range calls {
		if len(call.Retries) > 0 && call.First.Transient() && !call.First.Hinted() && !call.Poll && !call.Tangled {
			members = append(members, call)
		}
	}
	byClient := func(a, b *Call) int {
		return cmp.Or(cmp.Compare(a.First.site.digest, b.First.site.digest), cmp.Compare(a.First.SDK.Name, b.First.SDK.Name))
	}
	slices.SortStableFunc(members, func(a, b *Call) int {
		return cmp.Or(byClient(a, b), cmp.Compare(a.First.Answered, b.First.Answered))
	})
	for len(members) > 0 {
		first, size := members[0], 1
		for size < min(len(members), maxHerd) && byClient(first, members[size]) == 0 &&
			members[size].First.Answered.Sub(first.First.Answered) <= herdSpread {
			size++
		}
		for _, call := range members[:size] {
			call.Herd = members[:size]
		}
		members = members[size:]
	}
}
