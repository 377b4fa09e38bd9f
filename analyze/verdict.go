package analyze

import (
	"slices"

	"retrylint/timeline"
)

// Fails reports whether a finding is at or above a level. Off fails nothing,
// and nor does a finding that is only Possible.
func (r *Result) Fails(level Level) bool {
	return level != Off && slices.ContainsFunc(r.Findings, func(f Finding) bool {
		return f.Level >= level && f.Confidence > Possible
	})
}

// Drop removes the findings that a team has accepted, and returns their number.
func (r *Result) Drop(accepted func(*Finding) bool) (dropped int) {
	byEndpoint := map[Endpoint]int{}
	r.Findings = slices.DeleteFunc(r.Findings, func(finding Finding) bool {
		if !accepted(&finding) {
			return false
		}
		byEndpoint[finding.Endpoint]++
		dropped++
		return true
	})
	for i := range r.Endpoints {
		r.Endpoints[i].Findings -= byEndpoint[r.Endpoints[i].Endpoint]
	}
	return dropped
}

// Unchecked says why the result cannot count as clean, or returns "".
func (r *Result) Unchecked(requireThrottle bool) string {
	encrypted := slices.ContainsFunc(r.Coverage, func(spot timeline.BlindSpot) bool { return spot.Kind.Encrypted() })
	switch {
	case r.Summary.Throttled > 0:
		return ""
	case r.Summary.Exchanges == 0 && encrypted:
		return "The traffic is encrypted, and no HTTP exchange could be read."
	case r.Summary.Exchanges == 0:
		return "No HTTP exchange to check was found."
	case encrypted:
		return "No throttle was seen, and encrypted traffic went unread."
	case r.unanswered() >= r.Summary.Exchanges:
		return "No request has its response in the capture."
	case requireThrottle:
		return "No throttle was seen, and --require-throttle asks for one."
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
