package link

import (
	"cmp"
	"slices"

	"retrylint/timeline"
)

// idleFrom is when a group looks finished, though a slow retry could still come.
func (g *requestGroup) idleFrom() timeline.Instant {
	patience := leastPatience
	switch n := len(g.attempts); {
	case g.pending == 0 && n == 2 && g.attempts[1].EarlyFor(g.attempts[0]) == 0:
		return g.attempts[1].Answered // It waited, and got through.
	case g.pending == 0:
		patience = 0
	case n > 1:
		patience = min(patienceFactor*g.attempts[n-1].Sent.Sub(g.attempts[0].Sent), CloseDelay)
	}
	return g.settles.Add(patience - CloseDelay)
}

// trim closes the idlest groups ahead of time, until there is room for more.
func (l *Linker) trim(now timeline.Instant, take func([]*Incident)) {
	type candidate struct {
		*requestGroup
		idle timeline.Instant
	}
	var idlest []candidate
	for _, g := range l.open {
		if idle := g.idleFrom(); idle < now {
			idlest = append(idlest, candidate{g, idle})
		}
	}
	slices.SortFunc(idlest, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.idle, b.idle), cmp.Compare(a.serial, b.serial)) })
	for _, g := range idlest {
		if l.load <= openBudget/2 {
			break
		}
		incidents := l.incidents(g.requestGroup)
		if g.pending > 0 {
			l.cutShort += int(g.pending)
			for _, incident := range incidents {
				incident.CutShort = true
			}
		}
		l.end(g.requestGroup, incidents, take)
	}
	l.open.dropClosed()
	// Looking again only after some growth keeps the cost linear.
	l.trimAt = max(openBudget, l.load+l.load/8)
}

// CutShort counts the failures that were given less than the usual time for a retry.
func (l *Linker) CutShort() int { return l.cutShort }
