package tls

import "retrylint/pcap/internal/tls/handshake"

const (
	tagSize = 16
	// maxLostRecords is how far ahead a record's number is sought after a gap,
	// and maxSearches for how many records in a row.
	maxLostRecords = 512
	maxSearches    = 8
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
		candidates = maxLostRecords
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
	e.proven, d.lost, d.unopened = true, false, 0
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
