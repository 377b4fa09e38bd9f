package link

import "math"

// newCalls predicts the arrivals that follow nothing: at random, at about the
// recent rate, which may jump at any time. Its zero value knows no rate.
type newCalls struct {
	// last is the time of the latest. gaps and span are their faded count and length.
	last, gaps, span float64
}

// predict returns the density of the next one at a time, and the chance that
// none comes before. steady is the part of the density without a jump.
func (n *newCalls) predict(at float64) (density, quiet, steady float64) {
	gap := max(at-n.last, 0)
	jump := 1.0
	if n.gaps > 0 {
		// A rate that is known from so many gaps gives a Lomax distribution.
		jump = upheaval / (1 + n.gaps)
		quiet = (1 - jump) * math.Pow(n.span/(n.span+gap), n.gaps)
		steady = quiet * n.gaps / (n.span + gap)
	}
	anyGap := window{to: longestWait, chance: goesOn, anyScale: true}
	density, passed := anyGap.at(min(gap, longestWait))
	return steady + jump*density, quiet + jump*(1-passed), steady
}

// add learns from a new call, given the density of it and its steady part.
func (n *newCalls) add(at, density, steady float64) {
	if 2*steady < density {
		n.gaps, n.span = 0, 0
	}
	n.last, n.gaps, n.span = at, memory*n.gaps+1, memory*n.span+max(at-n.last, 0)+grain/2
}
