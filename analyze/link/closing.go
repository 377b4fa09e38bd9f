package link

import (
	"cmp"
	"container/heap"
	"slices"

	"retrylint/analyze/attempt"
	"retrylint/timeline"
)

// A cohort is the groups at one host that met trouble together. Their retries
// are handed over together too, so that they can be compared whenever each ends.
type cohort struct {
	host         uint64
	began        timeline.Instant
	joined, open int
	held         []*Incident
}

func (l *Linker) cohortOf(failure *attempt.Attempt) *cohort {
	c := l.cohorts[failure.Host.Digest]
	if c == nil || c.joined == MaxTogether || failure.Answered.Sub(c.began) > Together {
		c = &cohort{host: failure.Host.Digest, began: failure.Answered}
		l.cohorts[c.host] = c
	}
	c.joined++
	c.open++
	return c
}

// Close hands over the incidents that have ended by a time. Within the budget,
// neither their order nor their company depends on when it is called.
func (l *Linker) Close(now timeline.Instant, take func([]*Incident)) {
	for len(l.open) > 0 && l.open[0].due() < now {
		g := heap.Pop(&l.open).(*requestGroup)
		l.end(g, l.incidents(g), take)
	}
	if l.load > l.trimAt {
		l.trim(now, take)
	} else if l.load < openBudget {
		l.trimAt = openBudget
	}
}

// end hands over the incidents of a group that has left the heap.
func (l *Linker) end(g *requestGroup, incidents []*Incident, take func([]*Incident)) {
	c := g.cohort
	l.forget(g)
	if slices.ContainsFunc(incidents, func(in *Incident) bool { return slices.ContainsFunc(in.Readings[0], (*Call).ChoseFirstWait) }) {
		c.held = append(c.held, incidents...)
	} else {
		take(incidents)
	}
	if c.open--; c.open > 0 {
		return
	}
	if take(c.held); l.cohorts[c.host] == c {
		delete(l.cohorts, c.host)
	}
}

func (l *Linker) forget(g *requestGroup) {
	g.closed = true
	key, request, route := g.opener.CallerAndRequest(), g.opener.Request, routeOf(g.opener)
	delete(l.byKey, key)
	if l.byRequest[request] == g {
		delete(l.byRequest, request)
	}
	if l.byRoute[route] == g {
		delete(l.byRoute, route)
	}
	// Other groups may stay open for long, and must not see this one as a repeat.
	for _, a := range g.attempts {
		if a.Succeeded() {
			l.histories.remember(success{key, markOf(a), none})
		}
	}
	l.load -= 1 + len(g.attempts)
	g.attempts, g.cohort = nil, nil
}

// openGroups is a heap with the group that is due first on top.
type openGroups []*requestGroup

func (o openGroups) Len() int { return len(o) }

func (o openGroups) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(o[i].due(), o[j].due()), cmp.Compare(o[i].serial, o[j].serial)) < 0
}

func (o openGroups) Swap(i, j int) {
	o[i], o[j] = o[j], o[i]
	o[i].place, o[j].place = int32(i), int32(j)
}

// dropClosed takes out many groups at once.
func (o *openGroups) dropClosed() {
	*o = slices.DeleteFunc(*o, func(g *requestGroup) bool { return g.closed })
	for i, g := range *o {
		g.place = int32(i)
	}
	heap.Init(o)
}

func (o *openGroups) Push(g any) {
	g.(*requestGroup).place = int32(len(*o))
	*o = append(*o, g.(*requestGroup))
}

func (o *openGroups) Pop() any {
	last := len(*o) - 1
	g := (*o)[last]
	(*o)[last], *o = nil, (*o)[:last]
	return g
}
