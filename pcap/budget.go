package pcap

import (
	"cmp"
	"slices"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const (
	// bufferBudget bounds the unfinished messages of all connections together.
	bufferBudget = 64 << 20
	// An audit comes after this much traffic, since no buffer grows without any,
	// and after more where there are many connections to look at.
	auditBytes, auditBytesEach = 4 << 20, 256
)

// audit drops the idlest connections that hold much, until the rest fit. Adding
// them up only now and then costs the packets in between nothing.
func (d *dispatcher) audit() {
	d.untilAudit = max(auditBytes, d.tcp.Open()*auditBytesEach)
	holders, total := append(d.tcp.Holders(), d.quic.Holders()...), 0
	for _, holder := range holders {
		total += holder.Size
	}
	if total <= bufferBudget {
		return
	}
	slices.SortStableFunc(holders, func(a, b stream.Holder) int { return cmp.Compare(a.LastSeen, b.LastSeen) })
	// Dropping the small ones would lose their traffic and free next to nothing.
	least := total / len(holders) / 4
	for _, holder := range holders {
		if total > bufferBudget && holder.Size >= least {
			total -= holder.Size
			holder.Conn.Note(timeline.OverLimit, "unfinished messages took over 64 MiB, so the idlest connections were dropped", d.at)
			holder.Conn.LoseRequests(1)
			holder.Drop()
		}
	}
}
