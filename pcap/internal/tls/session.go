package tls

import (
	"crypto/tls"

	"retrylint/pcap/internal/keylog"
	"retrylint/pcap/internal/stream"
	"retrylint/pcap/internal/tls/handshake"
	"retrylint/pcap/internal/tls/suite"
)

// A session follows one connection's handshake and decrypts its records.
type session struct {
	decoder *Decoder
	conn    *stream.Conn
	open    stream.Opener
	inner   stream.Handler

	hello handshake.State
	suite suite.Suite
	sides [2]direction
	// early is the client's 0-RTT records, until the server takes or rejects them.
	early     []event
	earlySize int
}

// A direction is the state of one side's records.
type direction struct {
	messages handshake.Reader
	// encrypted says that the side's keys have been looked up.
	encrypted bool
	// An epoch is nil when its secret is not logged, or when it is over.
	early, handshake, traffic *epoch
	// unopened counts the records in a row that no key has opened.
	unopened int
	// lost says that records may be missing since the last one opened.
	lost bool
	// silenced says that the protocol inside knows that records are unreadable.
	silenced bool
}

func (s *session) handle(e event) {
	switch e.kind {
	case recordEvent:
		s.record(e)
	case gapEvent:
		s.gap(e)
	case endEvent:
		s.end(e.from, e.how, e.at)
	case flushEvent:
		s.settleEarlyData(true)
		if s.inner != nil {
			s.inner.Flush(e.at)
		}
	}
}

func (s *session) isTLS13() bool { return s.hello.Version == tls.VersionTLS13 }

// needsKeys reports whether the event is the one at which a side takes up
// the keys of the latest handshake.
func (s *session) needsKeys(e event) bool {
	if e.kind != recordEvent || !s.hello.HasClientHello || !s.hello.HasServerHello {
		return false
	}
	if s.isTLS13() {
		return e.record[0] == applicationData && !s.sides[e.from].encrypted
	}
	return e.record[0] == changeCipherSpec
}

// keysLogged reports whether the key log has what both sides need.
func (s *session) keysLogged() bool {
	log := s.decoder.log
	if s.decoder.live {
		log.Poll()
	}
	if !s.isTLS13() {
		return s.masterSecret() != nil
	}
	return log.HasTraffic(s.hello.ClientRandom)
}

func (s *session) record(e event) {
	side, contentType := &s.sides[e.from], e.record[0]
	if s.needsKeys(e) {
		s.takeKeys(e.from)
	}
	switch {
	case contentType == changeCipherSpec:
		side.encrypted = side.encrypted || s.hello.HasServerHello && !s.isTLS13() || !s.hello.HasClientHello
	case contentType != applicationData && !side.encrypted:
		s.content(e, contentType, e.record[headerSize:])
	case e.from == stream.Client && s.hello.EarlyData == handshake.EarlyDataOffered:
		s.holdEarlyData(e)
	default:
		s.decrypt(e)
	}
}

func (s *session) takeKeys(from stream.Side) {
	side := &s.sides[from]
	side.encrypted, side.traffic = true, nil
	var unsupported string
	if s.suite, unsupported = s.hello.CipherSuite(); unsupported != "" {
		return
	}
	if s.isTLS13() {
		side.handshake = s.epoch13(keylog.ClientHandshake + keylog.Label(from))
		side.traffic = s.epoch13(keylog.ClientTraffic + keylog.Label(from))
	} else {
		side.traffic = s.epoch12(from)
	}
}

func (s *session) decrypt(e event) {
	buffer := borrowBuffer(maxPayload)
	defer returnBuffer(buffer)
	side := &s.sides[e.from]
	contentType, plain, opened := side.open(buffer, e.record)
	if !opened {
		s.unopened(e)
		return
	}
	s.content(e, contentType, plain)
}

// content takes the plaintext of a record.
func (s *session) content(e event, contentType byte, plain []byte) {
	side := &s.sides[e.from]
	switch contentType {
	case applicationData:
		if s.hello.EarlyData == handshake.EarlyDataOffered {
			s.settleEarlyData(true)
		}
		if len(plain) > 0 {
			s.innerHandler().Data(e.from, plain, e.at)
		}
	case handshakeData:
		if side.messages.Read(&s.hello, plain) && side.traffic != nil {
			side.traffic = side.traffic.next()
		}
		if s.hello.ServerName != "" {
			s.conn.ServerName = s.hello.ServerName
		}
		s.settleEarlyData(false)
	case alert:
		s.alert(e, plain)
	}
}

func (s *session) alert(e event, plain []byte) {
	const fatal, closeNotify = 2, 0
	switch {
	case len(plain) != 2:
	case plain[1] == closeNotify:
		s.end(e.from, stream.Closed, e.at)
	case plain[0] == fatal:
		s.end(e.from, stream.Reset, e.at)
	}
}

func (s *session) end(from stream.Side, how stream.Ending, at stream.Stamp) {
	if s.inner != nil {
		s.inner.End(from, how, at)
	}
}

func (s *session) innerHandler() stream.Handler {
	if s.inner == nil {
		s.inner = s.open(s.conn)
	}
	return s.inner
}
