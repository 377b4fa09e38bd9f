package tcp

import (
	"time"

	"retrylint/pcap/internal/link"
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const (
	// maxWindow is how far a sequence number may lie from the expected one and
	// still belong to the same connection.
	maxWindow = 1 << 27
	// maxLateSYN is how many bytes may overtake their connection's SYN.
	maxLateSYN = 1 << 16
	// maxInFlight is how long after a reset new bytes may still be on their way.
	maxInFlight = time.Second
)

// A sequence is a TCP sequence number, which wraps around.
type sequence uint32

// since returns how many bytes after the other number this one lies.
func (s sequence) since(other sequence) int { return int(int32(s - other)) }

func (s sequence) plus(n int) sequence { return s + sequence(n) }

func (s sequence) near(other sequence) bool {
	return -maxWindow < s.since(other) && s.since(other) < maxWindow
}

// A flow is one connection.
type flow struct {
	key         key
	clientIsLow bool
	closed      bool
	// anchored says that both sides' first bytes are settled. Without a
	// handshake that takes a moment, as earlier packets may still turn up.
	anchored bool
	// isEcho marks the second sighting of a translated connection.
	isEcho bool
	// refused says that its SYN was answered with a reset, and isRepeat that
	// the same SYN had been before: Windows sends it three times.
	refused, isRepeat bool

	// synPacket is the number of the client's first SYN.
	synPacket    uint32
	halves       [2]half
	lastSeen     timeline.Instant
	older, newer *flow
	conn         *stream.Conn
	// handler is nil until there is something to tell it.
	handler stream.Handler
	// stall is nil unless bytes are known to be missing.
	stall *stall
}

// A half is what one side has sent.
type half struct {
	// first and next number the first byte seen and the next one to deliver.
	first, next sequence
	// proven is how far acknowledgements show the side to have sent.
	proven sequence
	// started says that the numbers are set, and synced that a SYN set them.
	started, synced bool
	// spoke says that the handler has heard from this side.
	spoke bool
	// skippedOne is a gap of one number, which is a lost FIN unless data follows.
	skippedOne bool
	finished   bool
}

// startBy moves the start of a side back to seq, unless a SYN has set it.
func (h *half) startBy(seq sequence) {
	if !h.started {
		h.first, h.next, h.proven, h.started = seq, seq, seq, true
	} else if !h.synced && seq.near(h.first) && seq.since(h.first) < 0 {
		h.first, h.next = seq, seq
	}
}

// owns reports whether a SYN that puts the first byte at seq belongs here.
func (h *half) owns(seq sequence) bool {
	if h.synced {
		return seq == h.first
	}
	return !h.started || 0 <= h.first.since(seq) && h.first.since(seq) <= maxLateSYN
}

func (h *half) syncAt(seq sequence) {
	if !h.owns(seq) {
		// The earlier numbers were of an attempt that came to nothing.
		*h = half{}
	}
	h.startBy(seq)
	h.synced = true
}

func (f *flow) side(fromLow bool) stream.Side {
	if fromLow == f.clientIsLow {
		return stream.Client
	}
	return stream.Server
}

// isSupersededBy reports whether the packet belongs to a later connection
// between the same ports.
func (f *flow) isSupersededBy(packet *link.Packet, from stream.Side, at stream.Stamp) bool {
	h, seq := &f.halves[from], sequence(packet.Seq)
	switch {
	case packet.SYN && packet.ACK:
		return !h.owns(seq+1) && (f.anchored || f.holdsData(from)) && !f.isRivalAnswer(packet, from)
	case packet.SYN:
		return !h.owns(seq+1) || f.closed && at.Time > f.lastSeen
	case len(packet.Payload) == 0 || packet.RST || !h.started:
		return false
	case f.closed && at.Time.Sub(f.lastSeen) > maxInFlight:
		return seq.since(h.first) < 0 || seq.since(h.next) >= 0
	}
	return !seq.near(h.next)
}

// A segment is the part of a packet that takes a place in the stream.
type segment struct {
	data []byte
	// missing is how many bytes after data the snap length cut.
	missing  int
	seq, ack sequence
	link.Flags
	at stream.Stamp
}

func (s *segment) end() sequence { return s.seq.plus(len(s.data) + s.missing) }

func (t *Table) receive(f *flow, from stream.Side, packet *link.Packet) {
	s := segment{packet.Payload, packet.Missing, sequence(packet.Seq), sequence(packet.Ack), packet.Flags, t.now}
	if s.RST {
		// What a reset carries is a diagnostic, not part of the stream.
		s.data, s.missing = nil, 0
		if f.isRefusedBy(from, &s) {
			t.refuse(f)
			return
		}
	}
	if h := &f.halves[from]; !h.spoke && !h.synced && string(s.data) == "\x00" {
		// A keep-alive probe, on a connection that was idle when the capture began.
		s.seq, s.data = s.seq+1, nil
	}
	if !f.learnNumbers(from, &s) {
		return
	}
	h := &f.halves[from]
	switch occupies := s.end() != s.seq || s.FIN || s.RST; {
	case !occupies:
		f.prove(from, s.seq)
	case !s.RST && s.end().since(h.next) <= 0 && (!s.FIN || h.finished):
		// It repeats what was delivered.
	case f.stall == nil && f.isReady(from, &s):
		t.deliver(f, from, &s)
	default:
		t.setAside(f, from, s)
	}
	t.review(f)
}

// learnNumbers takes what a segment says about both sides' sequence numbers,
// and reports whether it belongs to the connection.
func (f *flow) learnNumbers(from stream.Side, s *segment) bool {
	h, peer := &f.halves[from], &f.halves[from.Peer()]
	if s.SYN {
		s.seq++
		if f.handshake(from, s); !h.owns(s.seq) {
			return false
		}
	} else if !peer.spoke && from == stream.Client {
		f.acceptAnswer(s)
	}
	if !f.anchored || !h.started {
		h.startBy(s.seq)
	}
	if s.ACK && (!f.anchored || !peer.started) {
		peer.startBy(s.ack)
	}
	if !s.seq.near(h.next) {
		return false
	}
	if s.ACK = s.ACK && s.ack.near(peer.next); s.ACK {
		f.prove(from.Peer(), s.ack)
	}
	if s.RST {
		// A reset need not be in sequence, but comes after all that was sent.
		f.prove(from, s.seq)
		s.seq, s.ack, s.ACK = h.proven, peer.proven, peer.started
	}
	return true
}

func (f *flow) prove(side stream.Side, sent sequence) {
	if h := &f.halves[side]; sent.since(h.proven) > 0 {
		h.proven = sent
	}
}

// owes reports whether the side is known to have sent undelivered bytes.
func (h *half) owes() bool { return !h.finished && h.proven.since(h.next) > 0 }

// isReady reports whether all that came before the segment was delivered.
func (f *flow) isReady(from stream.Side, s *segment) bool {
	h, peer := &f.halves[from], &f.halves[from.Peer()]
	return f.anchored && (h.finished || s.seq.since(h.next) <= 0) && (!s.ACK || peer.finished || s.ack.since(peer.next) <= 0)
}

func (t *Table) deliver(f *flow, from stream.Side, s *segment) {
	h := &f.halves[from]
	if fresh := s.end().since(h.next); fresh > 0 && !h.finished {
		handler := t.handlerFor(f, from, s.at)
		if size := fresh - s.missing; size > 0 {
			f.conn.Active(from, s.at)
			handler.Data(from, s.data[len(s.data)-size:], s.at)
		}
		if s.missing > 0 {
			handler.Gap(from, min(fresh, s.missing), s.at)
		}
		h.next = s.end()
		f.prove(from, h.next)
	}
	switch {
	case s.RST:
		f.end(from, stream.Reset, s.at)
		f.halves[from.Peer()].finished = true
	case s.FIN && !h.finished:
		f.end(from, stream.Closed, s.at)
	}
}

func (f *flow) end(from stream.Side, how stream.Ending, at stream.Stamp) {
	f.halves[from].finished = true
	if f.handler != nil {
		f.handler.End(from, how, at)
	}
}

// skipTo gives up on a side's bytes before seq.
func (t *Table) skipTo(f *flow, side stream.Side, seq sequence, at stream.Stamp) {
	h := &f.halves[side]
	lost := seq.since(h.next)
	switch {
	case lost <= 0 || h.finished:
		return
	case lost == 1 && !h.skippedOne:
		// Before a side has spoken, it is what a keep-alive probe steps back by.
		h.skippedOne = h.spoke || h.synced
	default:
		t.handlerFor(f, side, at).Gap(side, lost, at)
	}
	h.next = seq
	f.prove(side, seq)
}

// handlerFor returns the handler, having told it of any gap that was put off.
func (t *Table) handlerFor(f *flow, from stream.Side, at stream.Stamp) stream.Handler {
	if f.isEcho {
		return stream.Discard
	}
	if f.handler == nil {
		f.handler = t.opener(f.conn)
	}
	h := &f.halves[from]
	if !h.spoke && !h.synced {
		f.handler.Gap(from, 0, at)
	}
	if h.skippedOne {
		f.handler.Gap(from, 1, at)
	}
	h.spoke, h.skippedOne = true, false
	return f.handler
}
