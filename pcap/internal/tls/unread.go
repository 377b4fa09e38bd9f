package tls

import (
	"retrylint/pcap/internal/stream"
	"retrylint/pcap/internal/tls/handshake"
	"retrylint/timeline"
)

// sealedAlertSize is the size of a TLS 1.3 record that holds an alert.
const sealedAlertSize = headerSize + 2 + 1 + tagSize

// gap accounts for lost bytes. Once the handshake is over, they are a gap in
// the protocol inside, of a known size if they lay within one record. What a
// server sends before its client's first data holds no response.
func (s *session) gap(e event) {
	side := &s.sides[e.from]
	side.messages = handshake.Reader{}
	side.lost = side.lost || e.record == nil || side.traffic == nil || !side.traffic.proven
	switch {
	case side.traffic == nil:
		side.unopened++
	case side.lost && (e.from == stream.Client || s.inner != nil):
		s.innerHandler().Gap(e.from, 0, e.at)
	case !side.lost:
		side.traffic.sequence++
		if e.record[0] == applicationData {
			s.innerHandler().Gap(e.from, side.traffic.plainSize(e.record), e.at)
		}
	}
}

// unopened accounts for a record that no key opened.
func (s *session) unopened(e event) {
	side := &s.sides[e.from]
	side.unopened++
	switch {
	case side.traffic != nil && side.traffic.proven:
		// The keys are right, so the record was damaged.
		e.record = nil
		s.gap(e)
	case s.mayCarryData(e):
		kind, detail := s.whyUnread(side)
		s.conn.NoteUnread(kind, detail, e.at)
		if s.inner != nil && !side.silenced {
			side.silenced = true
			s.inner.Gap(e.from, 0, e.at)
		}
	}
}

// mayCarryData tells application data from the handshake and alerts, which in
// TLS 1.3 look the same. A connection that was never used hides nothing.
func (s *session) mayCarryData(e event) bool {
	side := &s.sides[e.from]
	switch {
	case e.record[0] != applicationData:
		return false
	case !s.isTLS13():
		return true
	case len(e.record) == sealedAlertSize:
		return false
	case e.from == stream.Server:
		// The server's handshake and tickets take any number of records, so it
		// counts only if it may answer something that was read or was missed.
		return s.inner != nil || s.sides[stream.Client].lost || !s.hello.HasClientHello
	case side.handshake != nil && side.handshake.proven:
		return true
	case side.handshake != nil && s.sides[stream.Server].proven():
		// Before the client's Finished, this is rejected 0-RTT data.
		return false
	}
	// The client's first record is its Finished.
	return side.unopened > 1 && s.hello.HasServerHello
}

func (s *session) whyUnread(side *direction) (kind timeline.NoteKind, detail string) {
	if _, cause := s.hello.CipherSuite(); cause != "" {
		return timeline.Undecryptable, cause
	}
	switch {
	case !side.encrypted || side.traffic != nil && side.lost:
		return timeline.Undecryptable, handshake.NotCaptured
	case side.traffic != nil:
		return timeline.WrongKeys, ""
	}
	return s.decoder.log.WhyMissing(s.hello.ClientRandom)
}
