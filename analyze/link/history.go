package link

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/timeline"
)

// A mark is what is remembered of a success.
type mark struct {
	start timeline.Instant
	took  float32
	// connection is 0 where it says nothing about the sender.
	connection uint32
}

func markOf(a *attempt.Attempt) mark {
	m := mark{start: a.Issued}
	if a.Retries > 0 {
		m.start = a.Sent // a marked retry may use a connection that was opened ahead
	}
	m.took = float32(a.Answered.Sub(m.start).Seconds())
	if a.Protocol == timeline.HTTP1 {
		m.connection = uint32(a.Connection)
	}
	return m
}

// histories remembers recent successes in fixed memory. Every healthy exchange
// passes through it, so a bucket is one cache line. Pages are made on first use,
// which keeps a small capture small.
type histories struct {
	pages [historyBuckets / bucketsPerPage]*[bucketsPerPage][2]slot
	// rings counts the slots that have one.
	rings int
	// endpoints are by the index of their place.
	endpoints []repetition
}

type slot struct {
	key  uint64
	last mark
	// earlier is set once the request has come twice.
	earlier *ring
}

type ring struct {
	marks [historyLength]mark
	count int
}

// A repetition counts an endpoint's distinct requests, those that soon came again,
// and those that were sent beside others.
type repetition struct{ distinct, repeated, concurrent float64 }

func (h *histories) bucket(key uint64) *[2]slot {
	page := &h.pages[key%historyBuckets/bucketsPerPage]
	if *page == nil {
		*page = new([bucketsPerPage][2]slot)
	}
	return &(*page)[key%bucketsPerPage]
}

// add remembers a success under its request, and under its path if its query may be a cursor.
func (h *histories) add(a *attempt.Attempt) {
	for len(h.endpoints) <= a.Place.Index {
		h.endpoints = append(h.endpoints, repetition{})
	}
	m, endpoint := markOf(a), &h.endpoints[a.Place.Index]
	endpoint.concurrent += count(a.Busy && !a.IsItem)
	switch before := h.record(a.CallerAndRequest(), m); {
	case before.key == 0:
		endpoint.distinct++
	case before.earlier == nil && m.start.Sub(before.last.start) < soonRepeated:
		endpoint.repeated++
	}
	if mayHoldCursor(a) {
		h.record(feedKey(a), m)
	}
}

// record returns the request's slot as it was.
func (h *histories) record(key uint64, m mark) (before slot) {
	bucket := h.bucket(key)
	s := &bucket[0]
	if s.key != key && (bucket[1].key == key || bucket[1].wantedUntil() < s.wantedUntil()) {
		s = &bucket[1]
	}
	if s.key != key {
		if s.earlier != nil {
			h.rings--
		}
		*s = slot{key: key, last: m}
		return slot{}
	}
	before = *s
	if s.earlier == nil && h.rings < maxHistories {
		s.earlier, h.rings = &ring{}, h.rings+1
	}
	if r := s.earlier; r != nil {
		r.marks[r.count%historyLength] = s.last
		r.count++
	}
	s.last = m
	return before
}

// wantedUntil lets a request that repeats outlast those that came only once.
func (s *slot) wantedUntil() timeline.Instant {
	if s.earlier != nil {
		return s.last.start.Add(CallLifetime)
	}
	return s.last.start
}

// lookup returns the successes that began before a time, in order.
func (h *histories) lookup(key uint64, before timeline.Instant) (marks []mark) {
	for _, s := range h.bucket(key) {
		if s.key == key && s.earlier != nil {
			marks = append(marks, s.earlier.marks[:min(s.earlier.count, historyLength)]...)
		}
		if s.key == key {
			marks = append(marks, s.last)
		}
	}
	slices.SortFunc(marks, func(a, b mark) int { return cmp.Compare(a.start, b.start) })
	return slices.DeleteFunc(marks, func(m mark) bool { return m.start >= before })
}

// before returns the successes that led up to a failure. Those with other
// queries count if they keep the beat of a poll such as ?since=41.
func (h *histories) before(failure *attempt.Attempt) []mark {
	own := h.lookup(failure.CallerAndRequest(), failure.Issued)
	if len(own) > 1 || !mayHoldCursor(failure) {
		return own
	}
	rounds := h.lookup(feedKey(failure), failure.Issued)
	if rounds = rounds[max(len(rounds)-3, 0):]; len(rounds) < 3 {
		return own
	}
	shortest, query := float64(cursorBeat), strings.ToLower(failure.Target[len(failure.Path()):])
	if strings.Contains(query, "page") || strings.Contains(query, "offset=") {
		shortest = pageBeat
	}
	beat := failure.Issued.Sub(rounds[2].start)
	keeps := func(i int) bool {
		return (rounds[i+1].start.Sub(rounds[i].start) - beat).Abs() <= time.Duration(beatSlack*float64(beat))
	}
	if beat.Seconds() >= shortest && keeps(0) && keeps(1) {
		return rounds
	}
	return own
}

// senders is the odds that a request has several, and what they would be if its
// neighbours were polls.
type senders struct{ odds, amongPolls float64 }

// sendersOf goes by the other requests to a group's endpoint. Each that was soon
// repeated although nothing was wrong is another chance for a coincidence, unless
// the client sends one request at a time.
func (h *histories) sendersOf(g *requestGroup) senders {
	first, endpoint := g.attempts[0], repetition{}
	if first.Place.Index < len(h.endpoints) {
		endpoint = h.endpoints[first.Place.Index]
	}
	amongPolls := secondCaller / min(1+endpoint.distinct/enoughToLearn, uniqueRequests)
	if first.Body == attempt.RecordedBody {
		amongPolls /= uniqueRequests
	}
	repeated := max(min(endpoint.repeated, enoughToLearn*endpoint.concurrent)-fewRepeats, 0)
	return senders{amongPolls + repeated*repeated*repeated/(endpoint.distinct+1), amongPolls}
}

func feedKey(a *attempt.Attempt) uint64 { return attempt.Mix(a.Caller, a.Resource) }

func mayHoldCursor(a *attempt.Attempt) bool {
	return a.Effect == provider.Reads && strings.Contains(a.Target, "?")
}
