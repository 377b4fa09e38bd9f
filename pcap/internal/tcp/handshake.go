package tcp

import (
	"retrylint/pcap/internal/link"
	"retrylint/pcap/internal/stream"
)

func (f *flow) handshake(from stream.Side, s *segment) {
	if h, peer := &f.halves[from], &f.halves[from.Peer()]; !f.anchored {
		if h.syncAt(s.seq); s.ACK && !peer.synced {
			peer.syncAt(s.ack)
		}
		f.anchored = h.synced && peer.synced
	}
	if !s.ACK && f.conn.Opened == 0 {
		f.conn.Opened, f.synPacket = s.at.Time, uint32(s.at.Packet)
	}
	// A repeated SYN is the client still connecting, so it counts as no pause.
	f.conn.Active(stream.Server, s.at)
}

// isRefusedBy reports whether a reset is the answer to the connection's SYN.
func (f *flow) isRefusedBy(from stream.Side, reset *segment) bool {
	client := &f.halves[stream.Client]
	return from == stream.Server && f.synPacket != 0 && !f.halves[from].started && reset.ACK && reset.ack == client.first
}

func (t *Table) refuse(f *flow) {
	if f.refused = true; !f.isEcho && !f.isRepeat {
		t.refusals.refused(f.conn, stream.Stamp{Time: f.conn.Opened, Packet: int(f.synPacket)}, t.now)
	}
	t.close(f)
}

// isRivalAnswer reports whether a SYN-ACK answers a repeat of this connection's
// SYN. A busy server may keep no state, and so number each answer anew.
func (f *flow) isRivalAnswer(synAck *link.Packet, from stream.Side) bool {
	client := &f.halves[stream.Client]
	return from == stream.Server && !f.closed && !f.halves[from].spoke && !f.holdsData(from) &&
		client.synced && sequence(synAck.Ack) == client.first
}

// acceptAnswer starts the server's side where the client's first acknowledgement
// says, since only that shows which SYN-ACK it took.
func (f *flow) acceptAnswer(s *segment) {
	client, server := &f.halves[stream.Client], &f.halves[stream.Server]
	if !s.ACK || s.RST || !client.synced || client.spoke || s.seq != client.first {
		return
	}
	if ahead := s.ack.since(server.first); server.synced && f.stall == nil && (ahead < 0 || ahead > maxLateSYN) {
		server.syncAt(s.ack)
	}
}

// anchorWithoutHandshake settles for the earliest numbers seen. If only the
// SYN-ACK was missed, the client's first bytes acknowledge the server's start.
func (f *flow) anchorWithoutHandshake() {
	f.anchored = true
	client, held := &f.halves[stream.Client], f.stall.held[stream.Client]
	if client.synced && len(held) > 0 && held[0].seq == client.first && held[0].ACK {
		f.halves[stream.Server].synced = true
	}
}
