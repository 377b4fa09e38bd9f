package analyze

import (
	"fmt"
	"slices"

	"retrylint/timeline"
)

// toleratedLoss is the share of exchanges that may be lost in a clean run: one in so many.
const toleratedLoss = 100

// unread gathers all that went unchecked, and how much of it counts against a verdict.
type unread struct {
	coverage timeline.Coverage
	losses   losses
	sealed   sealed
}

func (u *unread) add(note timeline.Note, inScope bool) {
	u.coverage.Add(note)
	u.losses.note(note)
	if note.Kind.Encrypted() {
		u.sealed.note(note, inScope)
	}
}

func (u *unread) finish(result *Result) {
	summary := &result.Summary
	dropped := u.losses.dropped(summary.Start)
	if more := dropped - u.losses.gapped; more > 0 {
		u.coverage.Add(timeline.Note{Kind: timeline.LostExchanges, Count: more})
	}
	summary.Lost, summary.Encrypted = u.losses.entries+dropped, u.sealed.count()
	summary.Unseen = summary.Lost - min(u.losses.halfRead, dropped)
	result.Coverage = u.coverage.BlindSpots()
}

// WhyUnchecked says why the result cannot count as clean, or returns "".
func (r *Result) WhyUnchecked() string {
	const narrow = " If it is not your API's, narrow the scope with --host GLOB."
	summary := r.Summary
	encrypted := slices.ContainsFunc(r.Coverage, func(spot timeline.BlindSpot) bool { return spot.Kind.Encrypted() })
	switch total := summary.Exchanges + summary.Unseen; {
	case summary.Exchanges == 0 && encrypted:
		return "The traffic is encrypted, and no HTTP exchange could be read."
	case summary.Exchanges == 0 && len(r.Findings) > 0:
		return "Only refused connections were found, and no HTTP exchange."
	case summary.Exchanges == 0:
		return "No HTTP exchange to check was found."
	case summary.Encrypted > 0:
		return "Encrypted traffic to a host in scope went unread." + narrow
	case summary.Throttled == 0 && encrypted:
		return "No throttle was seen, and encrypted traffic to an unknown host went unread."
	case summary.Throttled == 0 && r.unanswered() >= summary.Exchanges:
		return "No request has its response in the capture."
	case summary.Lost*toleratedLoss > total:
		return fmt.Sprintf("About %d of %d exchanges were lost to unreadable entries or dropped packets, which is over 1%%.", summary.Lost, total)
	}
	return ""
}

func (r *Result) unanswered() (count int) {
	for _, spot := range r.Coverage {
		if spot.Kind == timeline.LostResponse {
			count += spot.Count
		}
	}
	return count
}
