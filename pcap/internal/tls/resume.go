package tls

import (
	"github.com/cespare/xxhash/v2"

	"retrylint/pcap/internal/keylog"
	"retrylint/pcap/internal/tls/handshake"
)

// maxSessions is how many of the latest ids and tickets are sure to be kept.
const maxSessions = 20_000

// masterSecret returns the TLS 1.2 secret, or nil. Some libraries, Go's among
// them, log none for a resumed session, which uses that of the original.
func (s *session) masterSecret() []byte {
	if secret := s.decoder.log.Secret(keylog.Master, s.hello.ClientRandom); secret != nil || s.hello.Full {
		return secret
	}
	return s.decoder.sessions.find(s.hello.Offered)
}

// A sessionCache finds master secrets by the digest of a session's id or ticket.
type sessionCache struct{ recent, older map[uint64][]byte }

func (c *sessionCache) remember(session handshake.Session, master []byte) {
	if c.recent == nil || len(c.recent) >= maxSessions {
		c.older, c.recent = c.recent, map[uint64][]byte{}
	}
	for _, name := range [...]string{session.Ticket, session.ID} {
		if name != "" {
			c.recent[xxhash.Sum64String(name)] = master
		}
	}
}

func (c *sessionCache) find(session handshake.Session) []byte {
	for _, name := range [...]string{session.Ticket, session.ID} {
		for _, generation := range [...]map[uint64][]byte{c.recent, c.older} {
			if master, found := generation[xxhash.Sum64String(name)]; found {
				return master
			}
		}
	}
	return nil
}
