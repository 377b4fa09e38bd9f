package loop

import (
	"cmp"
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/timeline"
)

const (
	// longestPause ends an episode. No loop that waits so long does harm.
	longestPause = 2 * time.Minute
	// maxKept bounds the attempts kept of one episode, and maxEpisodes those followed at once.
	maxKept     = 1024
	maxEpisodes = 1 << 14
	// Many episodes share maxKeptInAll, but each may keep enough to be judged.
	maxKeptInAll, leastKept = 1 << 15, 16
)

// An episode is the attempts that may belong to one loop, from the first trouble on.
type episode struct {
	key      uint64
	attempts []*attempt.Attempt
	// unkept counts the troubled attempts that came once it was full.
	unkept int
	// until is when the last troubled attempt was over.
	until timeline.Instant
	// over says that it takes no more attempts.
	over bool
	// previewed is how many attempts the last preview saw.
	previewed int
	// refusals counts, for a refresh, the 401s that the old token had just met.
	refusals map[*attempt.Attempt]int
}

func (e *episode) keep(next *attempt.Attempt) {
	kept := next.Keep()
	kept.Answered, kept.ActiveWait = next.Ended(), nil
	e.attempts = append(e.attempts, kept)
}

func (e *episode) inOrder() []*attempt.Attempt {
	return slices.SortedStableFunc(slices.Values(e.attempts), func(a, b *attempt.Attempt) int { return cmp.Compare(a.Issued, b.Issued) })
}

// A finding function returns the loops of an episode.
type finding func(*episode) []*Loop

// episodes are those still open, by key.
type episodes struct {
	byKey map[uint64]*episode
	// open is in order of creation, which keeps results deterministic.
	open []*episode
}

func (es *episodes) isFull(e *episode) bool {
	return e.unkept > 0 || len(e.attempts) >= min(maxKept, max(maxKeptInAll/len(es.open), leastKept))
}

// addTrouble starts or prolongs the episode of a key.
func (es *episodes) addTrouble(key uint64, next *attempt.Attempt) {
	e := es.byKey[key]
	if e == nil {
		if len(es.open) == maxEpisodes {
			return
		}
		if es.byKey == nil {
			es.byKey = map[uint64]*episode{}
		}
		e = &episode{key: key}
		es.byKey[key], es.open = e, append(es.open, e)
	}
	if es.isFull(e) {
		e.unkept++
	} else {
		e.keep(next)
	}
	e.until = max(e.until, next.Ended())
}

// addRelief adds an attempt that went well to its key's episode, if there is
// one. It ends an episode that is full, so that later trouble is seen.
func (es *episodes) addRelief(key uint64, next *attempt.Attempt) {
	switch e := es.byKey[key]; {
	case e == nil:
	case es.isFull(e):
		delete(es.byKey, key)
		e.over = true
	default:
		e.keep(next)
	}
}

func (es *episodes) close(now timeline.Instant, find finding) (loops []*Loop) {
	es.open = slices.DeleteFunc(es.open, func(e *episode) bool {
		if !e.over && now.Sub(e.until) <= longestPause {
			return false
		}
		if !e.over {
			delete(es.byKey, e.key)
		}
		loops = append(loops, find(e)...)
		return true
	})
	return loops
}

func (es *episodes) preview(find finding) (loops []*Loop) {
	for _, e := range es.open {
		// A long episode is looked at ever more seldom, which keeps the cost linear.
		if e.previewed+e.previewed/32*8 < len(e.attempts) {
			e.previewed = len(e.attempts)
			loops = append(loops, find(e)...)
		}
	}
	return loops
}
