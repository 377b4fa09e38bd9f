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
	// rings are numbered from 1, which leaves the pages nothing for the collector
	// to follow. spareRings are those that no slot has.
	rings      []*ring
	spareRings []int
	// endpoints are by the index of their place.
	endpoints []repetition
	// unfiled are the latest successes. Filing many at once overlaps their waits for memory.
	unfiled []success
	// touched keeps those first reads from being optimised away.
	touched uint64
}

// A success is a mark on its way into the table.
type success struct {
	key uint64
	mark
	// endpoint is the index of its place, or none.
	endpoint int
}

type slot struct {
	key  uint64
	last mark
	// earlier is the number of its ring, once the request has come twice.
	earlier int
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
	m := markOf(a)
	h.endpoints[a.Place.Index].concurrent += count(a.Busy && !a.IsItem)
	h.remember(success{a.CallerAndRequest(), m, a.Place.Index})
	if mayHoldCursor(a) {
		h.remember(success{feedKey(a), m, none})
	}
}

func (h *histories) remember(s success) {
	if h.unfiled = append(h.unfiled, s); len(h.unfiled) == maxUnfiled {
		h.file()
	}
}

// file brings the table up to date.
func (h *histories) file() {
	for _, s := range h.unfiled {
		h.touched += h.bucket(s.key)[0].key
	}
	for _, s := range h.unfiled {
		switch before := h.record(s.key, s.mark); {
		case s.endpoint == none:
		case before.key == 0:
			h.endpoints[s.endpoint].distinct++
		case before.earlier == 0 && s.start.Sub(before.last.start) < soonRepeated:
			h.endpoints[s.endpoint].repeated++
		}
	}
	h.unfiled = h.unfiled[:0]
}

// record returns the request's slot as it was.
func (h *histories) record(key uint64, m mark) (before slot) {
	bucket := h.bucket(key)
	s := &bucket[0]
	if s.key != key && (bucket[1].key == key || bucket[1].wantedUntil() < s.wantedUntil()) {
		s = &bucket[1]
	}
	if s.key != key {
		if s.earlier != 0 {
			h.spareRings = append(h.spareRings, s.earlier)
		}
		*s = slot{key: key, last: m}
		return slot{}
	}
	before = *s
	if s.earlier == 0 {
		s.earlier = h.newRing()
	}
	if s.earlier != 0 {
		r := h.rings[s.earlier-1]
		r.marks[r.count%historyLength] = s.last
		r.count++
	}
	s.last = m
	return before
}

// newRing returns the number of an empty ring, or 0 if all are in use.
func (h *histories) newRing() (number int) {
	if last := len(h.spareRings) - 1; last >= 0 {
		number, h.spareRings = h.spareRings[last], h.spareRings[:last]
		h.rings[number-1].count = 0
	} else if len(h.rings) < maxHistories {
		h.rings = append(h.rings, &ring{})
		number = len(h.rings)
	}
	return number
}

// wantedUntil lets a request that repeats outlast those that came only once.
func (s *slot) wantedUntil() timeline.Instant {
	if s.earlier != 0 {
		return s.last.start.Add(CallLifetime)
	}
	return s.last.start
}

// lookup returns the successes that began before a time, in order.
func (h *histories) lookup(key uint64, before timeline.Instant) (marks []mark) {
	h.file()
	for _, s := range h.bucket(key) {
		if s.key == key && s.earlier != 0 {
			r := h.rings[s.earlier-1]
			marks = append(marks, r.marks[:min(r.count, historyLength)]...)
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
	h.file()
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
