package link

import (
	"math"
	"slices"

	"retrylint/provider"
)

// A motive is why a request follows another.
type motive uint8

const (
	// obeys waits out a hint, sleeps a fixed time, and backsOff as it sees fit.
	obeys motive = iota
	sleeps
	backsOff
	// polls is the next round, whatever the answer was.
	polls
	motives
)

// scaleRange is how many factors of e lie between the shortest wait and the longest.
var scaleRange = math.Log(longestWait / grain)

// A window is a stretch after an answer in which the next request may come.
type window struct {
	from, to, chance float64
	// anyScale spreads the chance evenly over orders of magnitude, not over time.
	anyScale bool
	motive   motive
	// perFactor is the chance in each factor of e, once it has been worked out.
	perFactor float64
}

// at returns the density at a wait, and the chance that has passed by then.
func (w *window) at(wait float64) (density, passed float64) {
	switch {
	case wait < w.from:
		return 0, 0
	case wait > w.to:
		return 0, w.chance
	case w.anyScale:
		if w.perFactor == 0 {
			w.perFactor = w.chance / math.Log((w.to+grain)/(w.from+grain))
		}
		return w.perFactor / (wait + grain), w.perFactor * math.Log((wait+grain)/(w.from+grain))
	}
	return w.chance / (w.to - w.from), w.chance * (wait - w.from) / (w.to - w.from)
}

// An outlook is the windows that follow one answer.
type outlook struct {
	after   *arrival
	windows []window
	// motive and share apply to the windows that are being added.
	motive motive
	share  float64
}

func (o *outlook) add(from, to, chance float64, anyScale bool) {
	if from = max(from, 0); to > from {
		o.windows = append(o.windows, window{from, to, o.share * chance, anyScale, o.motive, 0})
	}
}

// afterHint adds the waits of a client that obeys.
func (o *outlook) afterHint(hint *provider.Hint, tolerance, part float64) {
	least := hint.Wait.Seconds() + grain - tolerance
	stated := max(hint.Stated, hint.Wait).Seconds()
	o.add(least+max(tolerance-overhead, 0), stated+2*overhead, part*exact, false)
	o.add(least, stated*hintJitter+hintPadding, part*near, false)
	o.add(least, stated+longestWait, part*far, true)
}

// afterSleep adds the waits of a timer, less the part of it that has already run.
func (o *outlook) afterSleep(spike *Spike, elapsed, part float64) {
	from, to, width := spike.from-elapsed, spike.to-elapsed, spike.to-spike.from
	o.add(from-grain/2, to+grain/2, part*exact, false)
	o.add(from-width-overhead, to+width+overhead, part*near, false)
	o.add(from-width-overhead, to+width+stall, part*far, false)
}

// afterBackoff adds the waits of the client's own choosing, given those so far.
func (o *outlook) afterBackoff(call *progress, bound *doubling) {
	if bound != nil {
		most := bound.at(call.depth)
		o.add(bound.least*most, most, 1, false)
		return
	}
	if call.depth == 0 {
		o.add(0, usualFirstWait, 1-strays, true)
		o.add(usualFirstWait, longestWait, strays, true)
		return
	}
	longest, noise, growing := call.longest+overhead, overhead+timerDrift*call.lastWait, 1.0
	if call.sinceLongest >= plateau {
		growing -= onPlateau
	}
	o.add(call.lastWait-noise, call.lastWait+noise, repeats, false)
	o.add(0, longest*sameWait, draws+(1-growing)*(doubles+leaps), false)
	o.add(call.longest*leastDoubled, longest*mostDoubled, growing*doubles, false)
	o.add(call.longest/2, max(steepest*longest, afterInstantRetry), growing*leaps, true)
	o.add(0, min(max(steepest*longest, usualFirstWait), longestWait), strays, true)
}

// A doubling is the usual backoff with jitter: each wait is drawn below a bound
// that doubles up to a cap, and above the least part of that bound.
type doubling struct{ base, limit, least float64 }

func (d *doubling) at(depth int) float64 { return min(math.Ldexp(d.base, min(depth, 64)), d.limit) }

// fitDoubling returns the tightest doubling around the waits of one long call,
// or nil if the arrivals cannot be that.
func fitDoubling(arrivals []arrival) *doubling {
	first := slices.IndexFunc(arrivals, func(a arrival) bool { return a.failed })
	var waits []float64
	for i := max(first, 0); i+1 < len(arrivals) && arrivals[i].failed; i++ {
		waits = append(waits, arrivals[i+1].start-arrivals[i].end)
	}
	if len(waits) < lateDepth || overlap(arrivals) {
		return nil
	}
	d := &doubling{least: 1, limit: slices.Max(waits) + overhead}
	for depth, wait := range waits {
		d.base = max(d.base, math.Ldexp(wait+overhead, -min(depth, 64)))
	}
	for depth, wait := range waits {
		d.least = min(d.least, wait/d.at(depth)*fitSlack)
	}
	return d
}
