package analyze

import (
	"time"

	"retrylint/analyze/attempt"
	"retrylint/timeline"
)

const (
	// minStranded is how many half-seen exchanges in mid-capture show a burst of
	// dropped packets. Fewer may be long polls, or requests that hung.
	minStranded = 5
	// maxOrphans bounds what is remembered of an endless capture.
	maxOrphans = 1 << 12
)

// losses counts the exchanges that the input lost, apart from its edges.
type losses struct {
	// entries could not be read at all, gapped lay in gaps of a connection, and
	// halfRead are those of the losses that are counted as exchanges too.
	entries, gapped, halfRead int

	// A burst of drops that outlasts a connection leaves no gap, only requests
	// without a response and responses without a request. The capture's edges do
	// the same, but only within one response time of its start or end.
	paces     []pace
	slowest   time.Duration
	overtaken int
	orphans   []timeline.Instant
}

// A pace is how an endpoint has been answering.
type pace struct {
	slowest  time.Duration
	lastSent timeline.Instant
}

func (l *losses) note(note timeline.Note) {
	switch note.Kind {
	case timeline.UnreadableEntry, timeline.Untimed:
		l.entries += max(note.Count, 1)
	case timeline.LostExchanges:
		l.gapped += note.Count
	case timeline.OrphanResponse:
		if len(l.orphans) == maxOrphans {
			l.orphans = l.orphans[1:]
		}
		l.orphans = append(l.orphans, note.At)
	}
}

func (l *losses) observe(a *attempt.Attempt) {
	if a.Origin.Packet == 0 {
		return
	}
	for len(l.paces) <= a.Place.Index {
		l.paces = append(l.paces, pace{})
	}
	p := &l.paces[a.Place.Index]
	if a.Outcome != timeline.Lost {
		p.slowest, p.lastSent = max(p.slowest, a.Answered.Sub(a.Sent)), max(p.lastSent, a.Sent)
		l.slowest = max(l.slowest, p.slowest)
		return
	}
	l.halfRead++
	if p.lastSent.Sub(a.Sent) > 2*p.slowest {
		l.overtaken++
	}
}

// dropped estimates the exchanges that dropped packets took, given when the first request left.
func (l *losses) dropped(start timeline.Instant) int {
	stranded := l.overtaken
	for _, at := range l.orphans {
		if l.slowest > 0 && at.Sub(start) > 2*l.slowest {
			stranded++
		}
	}
	if stranded < minStranded {
		return l.gapped
	}
	return max(l.gapped, stranded)
}
