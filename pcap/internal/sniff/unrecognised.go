package sniff

import (
	"retrylint/pcap/internal/http2"
	"retrylint/pcap/internal/stream"
	"retrylint/pcap/internal/tls"
	"retrylint/pcap/internal/tls/handshake"
	"retrylint/timeline"
)

// isAdrift reports whether the bytes may come from anywhere in the connection.
func (s *sniffer) isAdrift() bool { return s.midway || s.search.lost.Packet != 0 }

// passOver deals with bytes that open nothing.
func (s *sniffer) passOver(p piece) {
	search := s.search
	switch {
	case s.isAdrift():
		s.passOverAdrift(p)
	case p.from == stream.Server && search.socksLeft > 0:
	case p.from == stream.Client && opensOpenVPN(p.data):
		search.conn.Note(timeline.Undecoded, stream.InOpenVPN, p.at)
		s.handler, s.search = stream.Discard, nil
	case p.from == stream.Server && len(search.greeting.data) < maxGreeting && (search.greeting.data != nil || http2.DetectSettings(p.data)):
		search.greeting = piece{p.from, append(search.greeting.data, p.data...), p.at}
	case p.from == stream.Client && search.socksLeft > 1:
		search.socksLeft--
	case p.from == stream.Client && search.socksLeft == 0 && isSOCKS(p.data):
		search.socksLeft = socksTurns
	case p.from == stream.Client && search.socksLeft == 0:
		search.awaitsReply = true
	default:
		if tls.Detect(p.data) {
			search.conn.Note(timeline.Undecryptable, handshake.NotCaptured, p.at)
		}
		s.handler, s.search = stream.Discard, nil
	}
}

func (s *sniffer) passOverAdrift(p piece) {
	search := s.search
	switch {
	case tls.Detect(p.data):
		search.conn.Note(timeline.Undecryptable, handshake.NotCaptured, p.at)
	case http2.DetectFrames(p.data):
		search.conn.Note(timeline.Undecoded, "HTTP/2 whose start was not captured", p.at)
	default:
		if search.skipped.Packet == 0 {
			search.skipped = p.at
		}
		return
	}
	s.handler, s.search = stream.Discard, nil
}

// noteUnrecognised reports a connection that ended unread and may have been HTTP.
func (s *sniffer) noteUnrecognised(at stream.Stamp) {
	const httpsPort = 443
	conn, lost, skipped := s.search.conn, s.search.lost, s.search.skipped
	switch {
	case lost.Packet == 0 && skipped.Packet == 0, s.search.awaitsReply, stream.IsOtherService(conn.Server().Port()):
	case conn.Server().Port() == httpsPort && !conn.Secure:
		conn.Note(timeline.Undecryptable, handshake.NotCaptured, at)
	case lost.Packet != 0:
		conn.NoteSince(timeline.Gap, "", conn.Opened, lost)
		conn.LoseRequests(1)
	default:
		conn.Note(timeline.Undecoded, "a connection joined midway, in which no HTTP message began", skipped)
	}
}
