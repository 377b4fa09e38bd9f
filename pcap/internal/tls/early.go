package tls

import (
	"bytes"

	"retrylint/pcap/internal/keylog"
	"retrylint/pcap/internal/stream"
	"retrylint/pcap/internal/tls/handshake"
)

// maxEarlyData is far above the 16 KB that servers commonly allow.
const maxEarlyData = 1 << 20

func (s *session) holdEarlyData(e event) {
	if len(s.early) == 0 {
		s.conn.Hold(e.at.Time)
	}
	e.record = bytes.Clone(e.record)
	s.early = append(s.early, e)
	s.earlySize += len(e.record)
	s.settleEarlyData(s.earlySize > maxEarlyData)
}

// settleEarlyData reads the held 0-RTT records once the server has accepted
// them. With force, it stops waiting for the server's word.
func (s *session) settleEarlyData(force bool) {
	verdict := s.hello.EarlyData
	if verdict == handshake.EarlyDataOffered && !force {
		return
	}
	held, client := s.early, &s.sides[stream.Client]
	s.early, s.earlySize, s.hello.EarlyData = nil, 0, handshake.NoEarlyData
	if len(held) > 0 {
		defer s.conn.Release(held[0].at.Time)
	}
	switch verdict {
	case handshake.EarlyDataAccepted:
		client.early = s.epoch13(keylog.ClientEarly)
	case handshake.NoEarlyData:
		return
	}
	if client.early == nil && len(held) > 0 {
		kind, detail := s.whyUnread(&direction{encrypted: true})
		s.conn.NoteUnread(kind, detail, held[0].at)
	}
	for _, e := range held {
		s.record(e)
	}
}
