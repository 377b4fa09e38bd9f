package link

import (
	"cmp"
	"slices"
	"sort"
)

// A hypothesis is one account of who sent the arrivals. Its zero value is a
// crowd: users who come at random, and workers that wait out a hint. Backoff with
// jitter looks like more of those users.
type hypothesis struct {
	// alone is one client, which has one call at a time. If it backsOff, it waits
	// as it sees fit.
	alone, backsOff bool
	// neverRetries does not even wait out a hint.
	neverRetries bool
	// sleep is a fixed wait after failures, and pace the beat of pollers. A
	// clocked pace runs from request to request, any other from each answer.
	sleep, pace *Spike
	clocked     bool
	// sleeps is the most times that one call sleeps, or 0 for no limit.
	sleeps int
	// doubling is the bound of the backoff, if it has one.
	doubling *doubling
	// breaker is how long a circuit breaker keeps new calls back after a failure.
	breaker *Spike

	// standing says that the arrivals leave no way to rule it out.
	standing bool
	// learnt holds the chance of each motive at each depth, where the arrivals
	// have shown it.
	learnt *tallies
	// cost is what its numbers took to choose.
	cost float64
}

// depths are those that have a chance of their own.
const depths = endlessDepth

// A tally counts how often a motive could have led to a request, and did.
type tally struct{ trials, hits float64 }

type tallies [depths][motives]tally

// hypotheses lists those that the arrivals leave room for.
func hypotheses(arrivals []arrival, tolerance float64) []hypothesis {
	var failures, successes []int
	for i := range arrivals {
		if a := &arrivals[i]; a.succeeded() {
			successes = append(successes, i)
		} else if a.failed && !a.claimed {
			failures = append(failures, i)
		}
	}
	all := []hypothesis{{}}
	beforeHint := func(a *arrival) (at, horizon float64) {
		return a.end, cmp.Or(max(a.Signal.Hint.Wait.Seconds()-tolerance, 0), longestWait)
	}
	sleep := findSpike(arrivals, failures, reachOf(arrivals), beforeHint)
	if sleep != nil && sleep.strength > 0 {
		all = append(all, hypothesis{sleep: sleep, cost: sleep.cost})
	}
	var poller []hypothesis
	if overlap(arrivals) {
		all[0].standing = sleep != nil && refills(arrivals, successes, sleep)
	} else {
		all = append(all, hypothesis{alone: true, neverRetries: true}, hypothesis{alone: true, backsOff: true})
		if own := findSpike(arrivals, failures, 1, beforeHint); own != nil && len(failures) > 1 {
			all = append(all, hypothesis{alone: true, backsOff: true, sleep: own, cost: own.cost})
			poller = lonePoller(arrivals, successes, own)
		}
	}
	unpaced := all
	if slices.ContainsFunc(failures, func(i int) bool { return arrivals[i].StatesWait() }) {
		all = append(all, hypothesis{neverRetries: true})
	}
	if sleep != nil && sleep.strength > 0 {
		// One or two retries after a fixed wait are no loop, and chance may chain them.
		all = append(all, hypothesis{sleep: sleep, cost: sleep.cost, sleeps: 1}, hypothesis{sleep: sleep, cost: sleep.cost, sleeps: 2})
		if len(successes) > 1 && sleep.from > shortestPoll {
			all = append(all, hypothesis{breaker: sleep})
		}
	}
	if bound := fitDoubling(arrivals); bound != nil {
		all = append(all, hypothesis{alone: true, backsOff: true, doubling: bound, cost: doublingCost})
	}
	for _, paced := range paces(arrivals, successes, sleep) {
		for _, h := range unpaced {
			h.pace, h.clocked, h.cost = paced.pace, paced.clocked, h.cost+paced.pace.cost
			all = append(all, h)
		}
	}
	return append(all, poller...)
}

// paces returns the beat at which successes are followed, and the sleep after
// failures if successes keep that too.
func paces(arrivals []arrival, successes []int, sleep *Spike) (paced []hypothesis) {
	rest := findSpike(arrivals, successes, reachOf(arrivals), func(a *arrival) (at, horizon float64) { return a.end, longestWait })
	if rest == nil {
		return nil
	}
	paced = append(paced, hypothesis{pace: rest})
	beat := findSpike(arrivals, successes, reachOf(arrivals), func(a *arrival) (at, horizon float64) { return a.start, longestWait })
	if beat != nil && beat.strength > max(clockEdge*rest.strength, rest.strength+1) {
		paced[0] = hypothesis{pace: beat, clocked: true}
	}
	if sleep != nil && mostKeep(arrivals, successes, sleep) {
		paced = append(paced, hypothesis{pace: sleep})
	}
	return paced
}

// lonePoller returns the client that rests about as long after a success as after
// a failure, if there is one. It is a poller, whatever a closer fit may say.
func lonePoller(arrivals []arrival, successes []int, sleep *Spike) []hypothesis {
	rest := sleep.Lag.Seconds()
	pace := &Spike{Lag: sleep.Lag, from: rest * (1 - samePace), to: rest * (1 + samePace)}
	if rest < shortestPoll || !mostKeep(arrivals, successes, pace) {
		return nil
	}
	return []hypothesis{{alone: true, neverRetries: true, pace: pace, cost: sleep.cost, standing: true}}
}

// refills reports whether successes are followed at once about as often as failures
// are. A queue that fills each free slot does that without a single retry.
func refills(arrivals []arrival, successes []int, sleep *Spike) bool {
	return sleep.from < shortestPoll && len(successes) >= enoughToLearn && shareKeeping(arrivals, successes, sleep, grain) >= refilled*sleep.Share
}

// mostKeep reports whether a lag follows half of some sources.
func mostKeep(arrivals []arrival, sources []int, spike *Spike) bool {
	return 2*shareKeeping(arrivals, sources, spike, overhead) >= 1
}

// shareKeeping returns how many of the sources whose time has come are followed at a lag.
func shareKeeping(arrivals []arrival, sources []int, spike *Spike, slack float64) float64 {
	var due, kept float64
	for _, source := range sources {
		from, later := arrivals[source].end, arrivals[source+1:]
		if i := sort.Search(len(later), func(i int) bool { return later[i].start >= from+spike.from-slack }); i < len(later) {
			due, kept = due+1, kept+count(later[i].start <= from+spike.to+slack)
		}
	}
	return kept / max(due, 1)
}

// isPoll tells a pace from a loop that goes as fast as it can.
func (h *hypothesis) isPoll() bool {
	return h.pace != nil && (h.clocked || h.pace.Lag.Seconds() >= shortestPoll)
}

// offers returns the motives that could lead to a request after an arrival.
func (h *hypothesis) offers(a *arrival, call *progress) (offered [motives]bool) {
	hinted := a.failed && a.StatesWait()
	offered[obeys] = hinted && !h.neverRetries
	offered[sleeps] = a.failed && h.sleep != nil && (h.sleeps == 0 || call.depth < h.sleeps)
	offered[backsOff] = a.failed && h.backsOff
	offered[polls] = h.pace != nil && !a.unanswered
	return offered
}

// chances returns how likely each motive is to lead to a request after an arrival.
func (h *hypothesis) chances(a *arrival, call *progress) (chances [motives]float64) {
	offered, choices, sum := h.offers(a, call), 0.0, 0.0
	for _, is := range offered {
		choices += count(is)
	}
	total := retried
	if call.depth >= lateDepth && call.depth < endlessDepth && call.motive != polls {
		total = persists
	}
	for m := range motives {
		if !offered[m] {
			continue
		}
		chances[m] = total / choices
		if call.linked && offered[call.motive] {
			chances[m] *= 1 - habit
			if m == call.motive {
				chances[m] += total * habit
			}
		}
		if h.learnt != nil {
			if t := h.learnt[call.row(m)][m]; t.trials >= enoughToLearn {
				chances[m] = (t.hits + priorTrials*chances[m]) / (t.trials + priorTrials)
			}
		}
		sum += chances[m]
	}
	for m := range motives {
		chances[m] *= min(1, certainty/sum)
	}
	return chances
}

// expect fills in the windows in which a request may follow an arrival.
func (h *hypothesis) expect(o *outlook, a *arrival, call *progress, tolerance float64) {
	o.windows = o.windows[:0]
	for m, chance := range h.chances(a, call) {
		if o.motive, o.share = motive(m), chance; chance == 0 {
			continue
		}
		switch o.motive {
		case obeys:
			o.afterHint(&a.Signal.Hint, tolerance, 1)
		case sleeps:
			o.afterSleep(h.sleep, 0, 1)
		case backsOff:
			o.afterBackoff(call, h.doubling)
		default:
			h.expectRound(o, a, call, tolerance)
		}
	}
}

func (h *hypothesis) expectRound(o *outlook, a *arrival, call *progress, tolerance float64) {
	part, elapsed := 1.0, 0.0
	if h.clocked {
		elapsed = a.end - a.start
	}
	if a.failed && a.StatesWait() && h.isPoll() {
		// A poller that holds back for a hint is still one.
		part /= 2
		o.afterHint(&a.Signal.Hint, tolerance, part)
	}
	if a.failed && call.depth > 0 {
		// Its retries may or may not put the next round off.
		part /= 2
		o.afterSleep(h.pace, a.end-call.began, part)
	}
	o.afterSleep(h.pace, elapsed, part)
}
