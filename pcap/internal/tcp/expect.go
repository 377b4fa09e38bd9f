package tcp

import "retrylint/pcap/internal/link"

// Expects reports whether a segment is the very next of an open connection.
func (t *Table) Expects(packet *link.Packet) bool {
	k, fromLow := keyOf(packet)
	f := t.flows[k]
	if f == nil || f.closed {
		return false
	}
	h, seq := &f.halves[f.side(fromLow)], sequence(packet.Seq)
	if h.finished {
		return seq == h.next.plus(1) // A FIN takes a number.
	}
	return h.started && (seq == h.next || seq == h.proven) || !f.anchored && f.holdsUpTo(fromLow, seq)
}

func (f *flow) holdsUpTo(fromLow bool, seq sequence) bool {
	if f.stall == nil {
		return false
	}
	held := f.stall.held[f.side(fromLow)]
	return len(held) > 0 && held[len(held)-1].end() == seq
}
