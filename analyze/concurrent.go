package analyze

import (
	"cmp"
	"slices"

	"retrylint/analyze/link"
)

// gatherConcurrent groups the calls that one client had fail at about one time and
// then retried on its own schedule.
func gatherConcurrent(calls []*Call) {
	var members []*Call
	for _, call := range calls {
		if call.ChoseFirstWait() {
			members = append(members, call)
		}
	}
	byClient := func(a, b *Call) int {
		return cmp.Or(cmp.Compare(a.First.Host.Digest, b.First.Host.Digest), cmp.Compare(a.First.SDK.Name, b.First.SDK.Name))
	}
	slices.SortStableFunc(members, func(a, b *Call) int {
		return cmp.Or(byClient(a, b), cmp.Compare(a.First.Answered, b.First.Answered))
	})
	for len(members) > 0 {
		first, size := members[0], 1
		for size < min(len(members), link.MaxTogether) && byClient(first, members[size]) == 0 &&
			members[size].First.Answered.Sub(first.First.Answered) <= link.Together {
			size++
		}
		for _, call := range members[:size] {
			call.Concurrent = members[:size]
		}
		members = members[size:]
	}
}
