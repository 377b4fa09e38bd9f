package tls

import "retrylint/pcap/internal/tls/handshake"

const (
	tagSize = 16
	// After a gap, a record's number is found by trying each. searchBudget
	// bounds the bytes decrypted for one record, and maxSearches the records
	// in a row that are tried.
	searchBudget = 8 << 20
	maxSearches  = 8
)

// A protection is one of the ways in which TLS seals a record.
type protection interface {
	// open decrypts a whole record into dst, if it is authentic.
	open(dst, record []byte, sequence uint64) (contentType byte, plain []byte, ok bool)
	// plainSize returns how much plaintext a record with this header holds,
	// or 0 if only decrypting could tell.
	plainSize(header []byte) int
}

// An epoch is the records that one side sends under one key.
type epoch struct {
	protection
	sequence uint64
	// proven says that the key has opened a record.
	proven bool
}

// open tries the side's keys in the order of their use. That the next key
// fits is the sign that an epoch is over, which holds even if the message
// that ended it was lost or its secret was not logged.
func (d *direction) open(dst, record []byte) (contentType byte, plain []byte, ok bool) {
	candidates := uint64(1)
	if d.lost && d.unopened < maxSearches {
		candidates = searchBudget / uint64(max(len(record), 512))
	}
	for ahead := range candidates {
		for _, e := range [...]*epoch{d.early, d.handshake, d.traffic} {
			if e == nil {
				continue
			}
			if contentType, plain, ok = e.open(dst, record, e.sequence+ahead); ok {
				d.advance(e, ahead)
				return contentType, plain, true
			}
		}
	}
	return 0, nil, false
}

func (d *direction) advance(e *epoch, skipped uint64) {
	e.sequence += skipped + 1
	e.proven, d.lost, d.silenced, d.unopened = true, false, false, 0
	if e != d.early {
		d.early = nil
	}
	if e == d.traffic && d.handshake != nil {
		d.handshake, d.messages = nil, handshake.Reader{}
	}
}

// proven reports whether a key of the side has opened a record.
func (d *direction) proven() bool {
	return d.handshake != nil && d.handshake.proven || d.traffic != nil && d.traffic.proven
}
