package tcp

import (
	"time"

	"retrylint/pcap/internal/link"
	"retrylint/timeline"
)

const (
	// maxEchoDelay is how long a host may take to forward a packet.
	maxEchoDelay = 5 * time.Millisecond
	minRandomSeq = 1 << 20
)

// recentSYNs spots a connection that "tcpdump -i any" sees twice, before and
// after address translation, as it does on any container host.
type recentSYNs struct {
	ring [16]opening
	next int
}

type opening struct {
	seq, clock uint32
	at         timeline.Instant
}

// isEcho records a SYN and reports whether it was just seen under other
// addresses. Translation keeps the sequence number and the sender's TCP clock.
func (r *recentSYNs) isEcho(syn *link.Packet, at timeline.Instant) bool {
	// Generated captures often give every connection the same round number.
	if syn.Clock == 0 || syn.Seq < minRandomSeq {
		return false
	}
	for _, seen := range r.ring {
		if seen.seq == syn.Seq && seen.clock == syn.Clock && at.Sub(seen.at).Abs() <= maxEchoDelay {
			return true
		}
	}
	r.ring[r.next] = opening{syn.Seq, syn.Clock, at}
	r.next = (r.next + 1) % len(r.ring)
	return false
}
