package listing

import (
	"cmp"
	"slices"

	"retrylint/analyze"
	"retrylint/timeline"
)

// Judge runs an analyzer over exchanges that are in order of sending.
func Judge(exchanges []*timeline.Exchange, analyzer *analyze.Analyzer) *analyze.Result {
	completed := slices.Clone(exchanges)
	slices.SortStableFunc(completed, func(a, b *timeline.Exchange) int {
		return cmp.Compare(max(a.Received, a.Sent), max(b.Received, b.Sent))
	})
	for _, exchange := range completed {
		analyzer.Exchange(exchange)
	}
	return analyzer.Finish()
}

// AtFault picks, from exchanges in order of sending, the calls that the
// findings are about.
func AtFault(exchanges []*timeline.Exchange, findings []analyze.Finding) []*timeline.Exchange {
	chosen := make([]bool, len(exchanges))
	firstAt := func(at timeline.Instant) int {
		i, _ := slices.BinarySearchFunc(exchanges, at, func(e *timeline.Exchange, at timeline.Instant) int { return cmp.Compare(e.Sent, at) })
		return i
	}
	for _, finding := range findings {
		var previous analyze.Step
		for _, step := range finding.Evidence {
			at := firstAt(step.Sent)
			for exchanges[at].Origin != step.Origin && at+1 < len(exchanges) && exchanges[at+1].Sent == step.Sent {
				at++
			}
			chosen[at] = true
			// The evidence of a long call skips attempts.
			if step.Number > previous.Number+1 {
				for i := firstAt(previous.Sent); i < at; i++ {
					chosen[i] = chosen[i] || exchanges[i].Request.URL() == exchanges[at].Request.URL()
				}
			}
			previous = step
		}
		// A throttle that is never retried shows only against later traffic.
		if len(finding.Evidence) == 1 && previous.Throttled {
			for i := len(exchanges) - 1; i >= 0; i-- {
				if exchanges[i].Request.Host == finding.Endpoint.Host {
					chosen[i] = true
					break
				}
			}
		}
	}
	var picked []*timeline.Exchange
	for i, exchange := range exchanges {
		if chosen[i] {
			picked = append(picked, exchange)
		}
	}
	return picked
}
