package tcp

import (
	"bytes"
	"container/list"
	"slices"
	"sort"
	"time"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const (
	// Bytes that the peer acknowledged will not be sent again, so they are
	// awaited only as long as a capture may have misplaced them.
	misplacedTime    = time.Second
	misplacedPackets = 64
	// retransmitTime is how long other missing bytes are awaited.
	retransmitTime = 30 * time.Second

	// maxHeldPerFlow and maxHeld bound the bytes that wait behind holes.
	maxHeldPerFlow = 8 << 20
	maxHeld        = 16 << 20
	// segmentOverhead is what a held segment costs beside its bytes.
	segmentOverhead = 256
)

// A stall is the state of a connection that is waiting for missing bytes.
type stall struct {
	// held is each side's waiting segments, in order of sequence number.
	held [2][]segment
	size int
	// since is the packet that showed the awaited bytes to be missing.
	since stream.Stamp
	// began is the time at which the capture's horizon is held.
	began timeline.Instant
	// due is the packet from which patience runs.
	due   stream.Stamp
	place *list.Element
}

// stalls is the stalled flows, the next to be looked at first.
type stalls struct {
	queue list.List
	size  int
}

func (s *stalls) oldest() *flow {
	if front := s.queue.Front(); front != nil {
		return front.Value.(*flow)
	}
	return nil
}

func (t *Table) stallOf(f *flow) *stall {
	if f.stall == nil {
		f.stall = &stall{since: t.now, due: t.now, began: t.now.Time, place: t.stalled.queue.PushBack(f)}
		t.capture.Hold(f.stall.began)
	}
	return f.stall
}

func (t *Table) setAside(f *flow, from stream.Side, s segment) {
	waiting := t.stallOf(f)
	held := waiting.held[from]
	place := sort.Search(len(held), func(i int) bool { return held[i].seq.since(s.seq) > 0 })
	s.data = bytes.Clone(s.data)
	waiting.held[from] = slices.Insert(held, place, s)
	t.account(waiting, len(s.data)+segmentOverhead)
}

func (t *Table) account(waiting *stall, size int) {
	waiting.size += size
	t.stalled.size += size
}

// review delivers what has become ready, and closes a finished connection.
func (t *Table) review(f *flow) {
	if f.stall != nil || f.owes() {
		t.stallOf(f)
		for t.drain(f); f.stall != nil && f.stall.size > maxHeldPerFlow; {
			t.skipHole(f)
		}
	}
	if f.halves[stream.Client].finished && f.halves[stream.Server].finished {
		t.close(f)
	}
}

func (f *flow) owes() bool { return f.halves[stream.Client].owes() || f.halves[stream.Server].owes() }

func (f *flow) holdsData(from stream.Side) bool {
	return f.stall != nil && slices.ContainsFunc(f.stall.held[from], func(s segment) bool { return len(s.data) > 0 })
}

// awaitsCapture reports whether what is missing can only come from a capture
// that is out of order, and not from a retransmission.
func (f *flow) awaitsCapture() bool { return !f.anchored || f.owes() }

// drain delivers held segments until one must wait, and ends the stall if
// nothing is missing any more.
func (t *Table) drain(f *flow) {
	for {
		side, found := f.earliestHeld()
		if !found {
			break
		}
		if !f.isReady(side, &f.stall.held[side][0]) {
			if side = side.Peer(); len(f.stall.held[side]) == 0 || !f.isReady(side, &f.stall.held[side][0]) {
				return
			}
		}
		t.deliverHeld(f, side)
	}
	if !f.owes() {
		t.stalled.queue.Remove(f.stall.place)
		t.capture.Release(f.stall.began)
		f.stall = nil
	}
}

func (t *Table) deliverHeld(f *flow, side stream.Side) {
	waiting := f.stall
	s := waiting.held[side][0]
	waiting.held[side][0] = segment{}
	waiting.held[side] = waiting.held[side][1:]
	t.account(waiting, -len(s.data)-segmentOverhead)
	// Bytes arrived before they were acknowledged, even if the capture has only
	// a later copy of them.
	if replies := waiting.held[side.Peer()]; len(replies) > 0 && replies[0].acknowledges(&s) {
		s.at.Time = min(s.at.Time, replies[0].at.Time)
	}
	t.deliver(f, side, &s)
	// A connection that is never without a hole must not pin the horizon.
	if next, found := f.earliestHeld(); found && waiting.held[next][0].at.Packet > waiting.since.Packet {
		waiting.since = waiting.held[next][0].at
		t.capture.Release(waiting.began)
		waiting.began = min(s.at.Time, waiting.since.Time)
		t.capture.Hold(waiting.began)
	}
}

func (s *segment) acknowledges(other *segment) bool { return s.ACK && s.ack.since(other.seq) > 0 }

// earliestHeld returns the side whose first held segment was sent first.
func (f *flow) earliestHeld() (side stream.Side, found bool) {
	client, server := f.stall.held[stream.Client], f.stall.held[stream.Server]
	switch {
	case len(server) == 0:
		return stream.Client, len(client) > 0
	case len(client) == 0:
		return stream.Server, true
	case server[0].acknowledges(&client[0]):
		return stream.Client, true
	case client[0].acknowledges(&server[0]) || server[0].at.Packet < client[0].at.Packet:
		return stream.Server, true
	}
	return stream.Client, true
}

// skipHole declares the first missing bytes lost, and delivers what follows.
func (t *Table) skipHole(f *flow) {
	if !f.anchored {
		f.anchorWithoutHandshake()
		t.drain(f)
		return
	}
	waiting := f.stall
	at := waiting.since
	upTo := [2]sequence{f.halves[stream.Client].proven, f.halves[stream.Server].proven}
	side, found := f.earliestHeld()
	if found {
		s, peer := &waiting.held[side][0], side.Peer()
		at, upTo[side], upTo[peer] = s.at, s.seq, f.halves[peer].next
		if s.ACK {
			upTo[peer] = s.ack
		}
		if others := waiting.held[peer]; len(others) > 0 && upTo[peer].since(others[0].seq) > 0 {
			upTo[peer] = others[0].seq
		}
	}
	// Requests come before responses.
	t.skipTo(f, stream.Client, upTo[stream.Client], at)
	t.skipTo(f, stream.Server, upTo[stream.Server], at)
	if found {
		t.deliverHeld(f, side)
	}
	t.drain(f)
}

func (t *Table) skipAllHoles(f *flow) {
	for f.stall != nil {
		t.skipHole(f)
	}
}

// isOverdue reports whether the missing bytes have been awaited long enough.
func (t *Table) isOverdue(f *flow) bool {
	since := f.stall.since
	return t.isLongAgo(since) && (f.awaitsCapture() || t.now.Time.Sub(since.Time) > retransmitTime)
}

func (t *Table) isLongAgo(at stream.Stamp) bool {
	return t.now.Packet-at.Packet > misplacedPackets && t.now.Time.Sub(at.Time).Abs() > misplacedTime
}

func (t *Table) expireStalls() {
	for t.stalled.size > maxHeld {
		f := t.stalled.oldest()
		t.skipHole(f)
		t.review(f)
	}
	for f := t.stalled.oldest(); f != nil && t.isLongAgo(f.stall.due); f = t.stalled.oldest() {
		f.stall.due = t.now
		t.stalled.queue.MoveToBack(f.stall.place)
		for f.stall != nil && t.isOverdue(f) {
			t.skipHole(f)
		}
		t.review(f)
	}
}

// SkipAcknowledged stops waiting for bytes that were missing by the given
// packet and have reached their peer. A live capture calls it as time passes,
// since no further packet may come to show that they were lost.
func (t *Table) SkipAcknowledged(byPacket int) {
	for next := t.stalled.queue.Front(); next != nil; {
		f := next.Value.(*flow)
		next = next.Next()
		for f.stall != nil && f.awaitsCapture() && f.stall.since.Packet <= byPacket {
			t.skipHole(f)
		}
		t.review(f)
	}
}
