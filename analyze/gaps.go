package analyze

import (
	"cmp"
	"net/netip"

	"retrylint/analyze/link"
	"retrylint/timeline"
)

// maxGaps is how many of the latest holes in the capture are remembered.
const maxGaps = 256

// gaps are the stretches in which whole messages may have been lost.
type gaps []timeline.Note

func (g *gaps) add(note timeline.Note) {
	if !isName(note.Host) {
		note.Host = ""
	}
	if len(*g) == maxGaps {
		*g = (*g)[1:]
	}
	*g = append(*g, note)
}

// within counts the gaps that could hide an attempt of the call, or the
// retry that would have accounted for one of its waits.
func (g gaps) within(call *Call) (count int) {
	if len(g) == 0 {
		return 0
	}
	from, to := call.First.Sent, call.Last().Sent
	if call.Last().Failed() {
		to = link.PromptUntil(call.Last())
	} else if n := len(call.Retries); n > 0 && call.Retries[n-1].Early() > 0 {
		to = link.PromptUntil(call.Retries[n-1].After)
	}
	for _, gap := range g {
		sameHost := gap.Host == "" || gap.Host == call.First.Host.Name
		if sameHost && gap.At > from && cmp.Or(gap.Since, gap.At) <= to {
			count++
		}
	}
	return count
}

// isName tells a host's name from the address that stands in for an unknown one.
func isName(host string) bool {
	_, err := netip.ParseAddrPort(host)
	return host != "" && err != nil
}
