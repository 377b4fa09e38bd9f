// Package handshake reads what decryption needs from the handshake messages
// of TLS, whether TCP or QUIC carried them.
package handshake

import (
	"crypto/tls"
	"strings"

	"golang.org/x/crypto/cryptobyte"

	"retrylint/pcap/internal/keylog"
	"retrylint/pcap/internal/tls/suite"
)

// The types of the messages that matter.
const (
	clientHello         = 1
	serverHello         = 2
	newSessionTicket    = 4
	encryptedExtensions = 8
	serverHelloDone     = 14
	keyUpdate           = 24
)

// The extensions that matter.
const (
	extServerName        = 0
	extALPN              = 16
	extEncryptThenMAC    = 22
	extSessionTicket     = 35
	extEarlyData         = 42
	extSupportedVersions = 43
)

// NotCaptured is the detail of a note on a connection whose hellos are missing.
const NotCaptured = "the handshake is not in the capture"

// retryRandom marks a ServerHello as a HelloRetryRequest (RFC 8446, 4.1.3).
const retryRandom = "\xcf\x21\xad\x74\xe5\x9a\x61\x11\xbe\x1d\x8c\x02\x1e\x65\xb8\x91" +
	"\xc2\xa2\x11\x16\x7a\xbb\x8c\x5e\x07\x9e\x09\xe2\xc8\xa8\x33\x9c"

// EarlyData is what became of the client's offer of 0-RTT data.
type EarlyData uint8

// The states of EarlyData.
const (
	// NoEarlyData was not offered or was rejected. A client sends rejected
	// data again, so reading it would invent a retry.
	NoEarlyData EarlyData = iota
	EarlyDataOffered
	EarlyDataAccepted
)

// State is what the messages have said so far.
type State struct {
	HasClientHello, HasServerHello bool

	ClientRandom keylog.Random
	ServerRandom [32]byte
	// ServerName is "" unless the client sent a well-formed one.
	ServerName  string
	OffersHTTP3 bool
	EarlyData   EarlyData

	Version, Suite uint16
	EncryptThenMAC bool

	// Offered and Issued are the ids and tickets of the TLS 1.2 sessions that
	// the client would resume and that the server will. Full says that the
	// server resumed none.
	Offered, Issued Session
	Full            bool
}

// A Session has the two names by which TLS 1.2 resumes. Either may be empty.
type Session struct{ ID, Ticket string }

// CipherSuite returns the agreed suite, or else why no key log could help.
func (s *State) CipherSuite() (agreed suite.Suite, unsupported string) {
	agreed, known := suite.ByID(s.Suite)
	switch {
	case !s.HasClientHello || !s.HasServerHello:
		return suite.Suite{}, NotCaptured
	case s.Version != tls.VersionTLS12 && s.Version != tls.VersionTLS13:
		return suite.Suite{}, "only TLS 1.2 and 1.3 are supported"
	case !known || s.Version == tls.VersionTLS13 && agreed.Cipher == suite.AESCBC:
		return suite.Suite{}, "the cipher suite is not supported"
	}
	return agreed, ""
}

func (s *State) read(kind uint8, body cryptobyte.String) {
	switch kind {
	case clientHello:
		s.readClientHello(body)
	case serverHello:
		s.readServerHello(body)
	case encryptedExtensions:
		s.readEncryptedExtensions(body)
	case serverHelloDone:
		s.Full = true
	case newSessionTicket:
		var ticket cryptobyte.String
		if s.Version == tls.VersionTLS12 && body.Skip(4) && body.ReadUint16LengthPrefixed(&ticket) {
			s.Issued.Ticket = string(ticket)
		}
	}
}

func (s *State) readClientHello(body cryptobyte.String) {
	var random keylog.Random
	var sessionID, suites, compressions cryptobyte.String
	if !body.Skip(2) || !body.CopyBytes(random[:]) || !body.ReadUint8LengthPrefixed(&sessionID) ||
		!body.ReadUint16LengthPrefixed(&suites) || !body.ReadUint8LengthPrefixed(&compressions) {
		return
	}
	*s = State{HasClientHello: true, ClientRandom: random, Offered: Session{ID: string(sessionID)}}
	eachExtension(body, func(kind uint16, data cryptobyte.String) {
		switch kind {
		case extServerName:
			s.ServerName = serverName(data)
		case extALPN:
			s.OffersHTTP3 = offersHTTP3(data)
		case extSessionTicket:
			s.Offered.Ticket = string(data)
		case extEarlyData:
			s.EarlyData = EarlyDataOffered
		}
	})
}

func (s *State) readServerHello(body cryptobyte.String) {
	var sessionID cryptobyte.String
	if !body.ReadUint16(&s.Version) || !body.CopyBytes(s.ServerRandom[:]) ||
		!body.ReadUint8LengthPrefixed(&sessionID) || !body.ReadUint16(&s.Suite) || !body.Skip(1) {
		return
	}
	s.HasServerHello = string(s.ServerRandom[:]) != retryRandom
	s.Issued.ID = string(sessionID)
	eachExtension(body, func(kind uint16, data cryptobyte.String) {
		switch kind {
		case extSupportedVersions:
			data.ReadUint16(&s.Version)
		case extEncryptThenMAC:
			s.EncryptThenMAC = true
		}
	})
	if !s.HasServerHello || s.Version != tls.VersionTLS13 {
		s.EarlyData = NoEarlyData
	}
}

func (s *State) readEncryptedExtensions(body cryptobyte.String) {
	s.EarlyData = NoEarlyData
	eachExtension(body, func(kind uint16, _ cryptobyte.String) {
		if kind == extEarlyData {
			s.EarlyData = EarlyDataAccepted
		}
	})
}

func eachExtension(body cryptobyte.String, visit func(kind uint16, data cryptobyte.String)) {
	var extensions, data cryptobyte.String
	var kind uint16
	body.ReadUint16LengthPrefixed(&extensions)
	for extensions.ReadUint16(&kind) && extensions.ReadUint16LengthPrefixed(&data) {
		visit(kind, data)
	}
}

func serverName(data cryptobyte.String) string {
	const maxName = 253
	var name cryptobyte.String
	if !data.Skip(3) || !data.ReadUint16LengthPrefixed(&name) || len(name) > maxName {
		return ""
	}
	lower := strings.ToLower(string(name))
	if strings.Trim(lower, "abcdefghijklmnopqrstuvwxyz0123456789-_.:") != "" {
		return ""
	}
	return lower
}

func offersHTTP3(data cryptobyte.String) bool {
	var protocol cryptobyte.String
	data.Skip(2)
	for data.ReadUint8LengthPrefixed(&protocol) {
		if strings.HasPrefix(string(protocol), "h3") {
			return true
		}
	}
	return false
}
