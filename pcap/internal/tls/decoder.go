// Package tls decrypts captured TLS 1.2 and 1.3 with the secrets of a key log.
//
// A framer cuts each side into records, a connection holds them while their
// keys are awaited, and a session decrypts them for the protocol inside.
package tls

import (
	"retrylint/pcap/internal/keylog"
	"retrylint/pcap/internal/keywait"
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// A Decoder is what the TLS connections of one capture share.
type Decoder struct {
	log      *keylog.Log
	live     bool
	waiting  keywait.Room[event]
	sessions sessionCache
}

// NewDecoder returns a decoder. When live, it looks in the key log's files
// again whenever a secret is missing.
func NewDecoder(log *keylog.Log, live bool) *Decoder {
	return &Decoder{log: log, live: live}
}

// Open returns the handler of a TLS connection, which feeds the plaintext to
// a handler from inner. One that awaits keys outlives its Flush, until Retry,
// Expire or the decoder's Flush settles it.
func (d *Decoder) Open(conn *stream.Conn, inner stream.Opener) stream.Handler {
	conn.Secure = true
	c := &connection{session: session{decoder: d, conn: conn, open: inner}}
	c.held = d.waiting.NewQueue(c, conn.Capture)
	for side := range c.framers {
		c.framers[side] = framer{side: stream.Side(side), capture: conn.Capture, emit: c.Handle}
	}
	return c
}

// Retry reads the held records whose keys have come. They keep their stamps.
func (d *Decoder) Retry() { d.waiting.Retry() }

// Expire gives up on keys that are long overdue. Call it as the clock moves.
func (d *Decoder) Expire(now timeline.Instant) { d.waiting.Expire(now) }

// Flush gives up on all keys. Call it last, after flushing the connections.
func (d *Decoder) Flush() { d.waiting.Flush() }
