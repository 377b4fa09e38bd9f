package link

import (
	"cmp"
	"math"
	"slices"
)

// A scorer lets a hypothesis predict each arrival from those before it. The
// score is the logarithm of the probability that it gave to all of them.
type scorer struct {
	hypothesis
	arrivals  []arrival
	tolerance float64

	score    float64
	progress []progress
	tallies  *tallies
	// repeats counts the new calls that came after a success.
	repeats float64
	// strayed says that one came after a failure, whose retry it could have been.
	strayed     bool
	newCalls    newCalls
	breakerOpen bool
	// awake are the arrivals with a window open, oldest first, and asleep those
	// with one to come, soonest first.
	awake  []int
	asleep []sleeper
	// outlooks remembers those of recent arrivals, each of which is asked again and again.
	outlooks []outlook
	suspects []prospect
}

type sleeper struct {
	until float64
	index int
}

// A prospect is what an earlier arrival promises for a moment.
type prospect struct {
	// density is that of its follower, by motive. pending is the chance that none
	// has come before, and never that none will.
	density        [motives]float64
	pending, never float64
	// opens is the wait at which a window is next open, or +Inf.
	opens float64
}

func (s *scorer) outlookOf(parent int) *outlook {
	if s.outlooks == nil {
		size := min(len(s.arrivals), 8*maxCandidates)
		if s.alone {
			size = 1
		}
		s.outlooks = make([]outlook, size)
	}
	o, a := &s.outlooks[parent%len(s.outlooks)], &s.arrivals[parent]
	if o.after != a {
		o.after = a
		s.expect(o, a, &s.progress[parent], s.tolerance)
	}
	return o
}

// foresee fills in a prospect. Returning one would cost as much as working it out.
func (s *scorer) foresee(p *prospect, parent int, at float64) {
	a := &s.arrivals[parent]
	windows := s.outlookOf(parent).windows
	wait := max(at-a.end, 0)
	p.density, p.pending, p.never, p.opens = [motives]float64{}, 1, 1, math.Inf(1)
	for i := range windows {
		w := &windows[i]
		density, passed := w.at(wait)
		p.density[w.motive] += density
		p.pending, p.never = p.pending-passed, p.never-w.chance
		if wait <= w.to {
			p.opens = min(p.opens, w.from)
		}
	}
}

// advance takes the arrivals up to an index.
func (s *scorer) advance(to int) {
	for i := len(s.progress); i < to; i++ {
		a := &s.arrivals[i]
		s.progress = append(s.progress, progress{parent: none, began: a.start})
		switch {
		case a.carried != nil:
			for _, retry := range a.carried.Retries {
				s.progress[i] = s.progress[i].after(retry.Pause().Seconds())
			}
		case a.proven != none:
			s.link(i, a.proven, backsOff, 1)
		case i > 0:
			s.explain(i)
		}
		if i == 0 {
			s.newCalls.last = a.start
		}
		if s.alone {
			s.newCalls.last, s.awake = a.end, s.awake[:0]
		}
		if !a.claimed && s.offers(a, &s.progress[i]) != [motives]bool{} {
			s.awake = append(s.awake, i)
		}
	}
}

// explain scores an arrival, and gives it to whatever made it likeliest.
func (s *scorer) explain(i int) {
	a := &s.arrivals[i]
	s.wake(a.start)
	if before := &s.arrivals[i-1]; s.breaker != nil && before.failed {
		s.tryBreaker(before.end+s.breaker.from, a.start)
	}
	suspects := s.suspectsAt(a.start)

	// Among many, each source has a rate given that it has not yet fired. One
	// client either follows its last request up or has finished with it.
	density, quiet, steady := s.newCalls.predict(a.start)
	fresh := density / quiet
	if s.alone {
		fresh, quiet = density, 1
	}
	best, most, total := none, 0.0, 0.0
	for at := range suspects {
		p, parent := &suspects[at], &s.arrivals[s.awake[at]]
		if s.alone {
			fresh, p.pending = fresh*p.never, 1
		}
		factor, rate := count(a.mayFollow(parent))/p.pending, 0.0
		for m := range motives {
			p.density[m] *= factor
			rate += p.density[m]
		}
		if total += rate; rate > most {
			best, most = at, rate
		}
	}
	if s.alone && most > 0 && s.arrivals[i-1].failed {
		fresh = 0 // when one client sends a failed request again, that is a retry
	}
	total += fresh
	s.score += math.Log(total)
	for at, parent := range s.awake {
		for m, rate := range &suspects[at].density {
			if rate != 0 {
				s.tallies[s.progress[parent].row(motive(m))][m].hits += rate / total
			}
		}
	}

	if most <= fresh {
		s.score += math.Log(quiet)
		s.newCalls.add(a.start, density, steady)
		before := &s.arrivals[i-1]
		s.repeats += count(before.succeeded())
		if before.failed && a.mayFollow(before) {
			s.strayed = true
			// One client's waits that fit no schedule are still retries, unless it
			// also idles like that between healthy calls.
			if s.alone && (s.repeats < enoughToLearn || s.newCalls.span < shortestPoll*s.newCalls.gaps) {
				s.link(i, i-1, backsOff, 1)
			}
		}
		return
	}
	parent, p := s.awake[best], &suspects[best]
	p.never = p.pending
	s.retire(parent, p)
	s.awake = slices.Delete(s.awake, best, best+1)
	s.link(i, parent, motive(slices.Index(p.density[:], slices.Max(p.density[:]))), most/total)
}

// suspectsAt returns the prospect of each arrival that stays awake, in their order.
func (s *scorer) suspectsAt(now float64) []prospect {
	s.suspects = slices.Grow(s.suspects[:0], len(s.awake))[:len(s.awake)]
	kept := 0
	for _, parent := range s.awake {
		p := &s.suspects[kept]
		s.foresee(p, parent, now)
		if wakes := s.arrivals[parent].end + p.opens; wakes-grain > now && !s.alone {
			s.putToSleep(parent, wakes, p)
		} else {
			s.awake[kept] = parent
			kept++
		}
	}
	s.awake = s.awake[:kept]
	return s.suspects[:kept]
}

// tryBreaker lets the wait for a new call start over if a breaker was open until then.
func (s *scorer) tryBreaker(reopens, next float64) {
	open, chance := next >= reopens, retried
	if open != s.breakerOpen {
		chance = 1 - retried
	}
	if s.breakerOpen, s.score = open, s.score+math.Log(chance); open {
		s.newCalls.last = reopens
	}
}

func (s *scorer) link(i, parent int, motive motive, share float64) {
	p := &s.progress[i]
	if motive != polls || !s.isPoll() && s.arrivals[parent].failed {
		*p = s.progress[parent].after(max(s.arrivals[i].start-s.arrivals[parent].end, 0))
	}
	p.linked, p.parent, p.motive, p.share = true, parent, motive, share
}

// wake opens the windows whose time has come, and gives up on the oldest beyond
// what can be compared.
func (s *scorer) wake(now float64) {
	for ; len(s.asleep) > 0 && s.asleep[0].until <= now+grain; s.asleep = s.asleep[1:] {
		s.awake = append(s.awake, s.asleep[0].index)
	}
	for ; len(s.awake) > maxCandidates; s.awake = s.awake[1:] {
		s.retireAt(s.awake[0], now)
	}
}

func (s *scorer) putToSleep(parent int, until float64, p *prospect) {
	if math.IsInf(until, 1) {
		s.retire(parent, p)
		return
	}
	at, _ := slices.BinarySearchFunc(s.asleep, until, func(s sleeper, until float64) int { return cmp.Compare(s.until, until) })
	s.asleep = slices.Insert(s.asleep, at, sleeper{until, parent})
}

func (s *scorer) retireAt(parent int, now float64) {
	var p prospect
	s.foresee(&p, parent, now)
	s.retire(parent, &p)
}

// retire charges for the time that an arrival went without a follower. It counts
// as a trial of each motive as far as its windows had passed.
func (s *scorer) retire(parent int, p *prospect) {
	s.score += math.Log(p.pending)
	a, seen := &s.arrivals[parent], 1.0
	if p.never < p.pending {
		seen = (1 - p.pending) / (1 - p.never)
	}
	for m, offered := range s.offers(a, &s.progress[parent]) {
		if offered {
			s.tallies[s.progress[parent].row(motive(m))][m].trials += seen
		}
	}
}

// finish charges for what has not come by the last arrival. A wait that
// outlasts that proves nothing.
func (s *scorer) finish() {
	if s.alone {
		return
	}
	end := s.arrivals[len(s.arrivals)-1].start
	for _, waiting := range s.asleep {
		s.awake = append(s.awake, waiting.index)
	}
	for _, parent := range s.awake {
		s.retireAt(parent, end)
	}
	_, quiet, _ := s.newCalls.predict(end)
	s.score += math.Log(quiet)
}
