package analyze

import (
	"cmp"
	"net/netip"

	"retrylint/analyze/attempt"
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

// damage is what the capture's holes mean for one call.
type damage struct {
	// hiding counts those that could hide an attempt of the call, the failure that
	// it is a retry of, or the retry that would account for one of its waits.
	hiding int
	// around says that any request since the call's time may be missing or unrecognised.
	around bool
}

func (g *gaps) within(call *Call) damage {
	last := call.Last()
	unrecognised := last.Body != attempt.NoBody && last.Host.LastUnrecorded > last.Sent
	if len(*g) == 0 {
		return damage{around: unrecognised}
	}
	from, to := call.First.Sent, last.Sent
	if stated := call.First.ActiveWait; stated != nil {
		from = stated.Sent.Add(-stated.Signal.Hint.Wait - link.Together)
	}
	if last.Failed() {
		to = link.PromptUntil(last)
	} else if n := len(call.Retries); n > 0 && call.Retries[n-1].Early() > 0 {
		to = link.PromptUntil(call.Retries[n-1].After)
	}
	return damage{
		hiding: g.count(last.Host, from, to),
		// A hole just before it may hide the failure whose retry it was paired with.
		around: unrecognised || g.count(last.Host, from.Add(-link.Together), timeline.Forever) > 0,
	}
}

// between reports whether a gap lies between two attempts.
func (g *gaps) between(earlier, later *attempt.Attempt) bool {
	return g.count(earlier.Host, earlier.Sent, later.Sent) > 0
}

func (g *gaps) count(host *attempt.Host, from, to timeline.Instant) (count int) {
	for i := range *g {
		gap := &(*g)[i]
		if (gap.Host == "" || gap.Host == host.Name) && gap.At > from && cmp.Or(gap.Since, gap.At) <= to {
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
