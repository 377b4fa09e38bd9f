package netwrite

import "net/netip"

// Flags are TCP's control bits.
type Flags uint8

// The Flags of a Segment.
const (
	SYN Flags = 1 << iota
	ACK
	PSH
	FIN
	RST
)

// A Segment is a TCP packet that has not been written yet.
type Segment struct {
	Src, Dst netip.AddrPort
	Seq, Ack uint32
	Flags    Flags
	Payload  []byte
	// Cut is how many bytes the snap length removes.
	Cut int
}

// An End is one end of a TCP connection.
type End struct {
	Address netip.AddrPort
	// Next is the sequence number of its next byte.
	Next uint32
}

// Send numbers the next segment to a peer.
func (e *End) Send(to *End, flags Flags, payload []byte) Segment {
	s := Segment{Src: e.Address, Dst: to.Address, Seq: e.Next, Flags: flags, Payload: payload}
	if flags&ACK != 0 {
		s.Ack = to.Next
	}
	e.Next += uint32(len(payload))
	if flags&(SYN|FIN) != 0 {
		e.Next++
	}
	return s
}
