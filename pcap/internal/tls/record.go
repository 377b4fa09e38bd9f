package tls

import (
	"bytes"
	"encoding/binary"

	"retrylint/pcap/internal/stream"
)

// The content types of records.
const (
	changeCipherSpec = 20
	alert            = 21
	handshakeData    = 22
	applicationData  = 23
	heartbeat        = 24
)

const (
	headerSize = 5
	maxPayload = 1<<14 + 2048
)

// Detect reports whether the bytes begin a TLS record. It need not be a hello:
// a connection joined midway cannot be read, but must be accounted for.
func Detect(data []byte) bool { return len(data) >= headerSize && plausible(data) }

// plausible reports whether the bytes, however few, can begin a record.
func plausible(b []byte) bool {
	return (len(b) < 1 || changeCipherSpec <= b[0] && b[0] <= heartbeat) &&
		(len(b) < 2 || b[1] == 3) &&
		(len(b) < 3 || b[2] <= 4) &&
		(len(b) < headerSize || recordSize(b) <= headerSize+maxPayload)
}

func recordSize(header []byte) int { return headerSize + int(binary.BigEndian.Uint16(header[3:])) }

// A framer cuts one side's bytes into records, and finds the next record
// after a gap. It needs no keys.
type framer struct {
	side    stream.Side
	capture *stream.Capture
	emit    func(event)

	partial []byte
	began   stream.Stamp
	// skip is what remains of a record that lost some of its bytes.
	skip int
	// searching says that the place of the next record is unknown.
	searching bool
}

func (f *framer) data(data []byte, at stream.Stamp) {
	skipped := min(f.skip, len(data))
	f.skip, data = f.skip-skipped, data[skipped:]
	for len(data) > 0 {
		switch {
		case f.searching:
			data = f.search(data)
		case len(f.partial) == 0 && len(data) >= headerSize && len(data) >= recordSize(data) && plausible(data):
			size := recordSize(data)
			f.emit(event{kind: recordEvent, from: f.side, record: data[:size], at: at})
			data = data[size:]
		default:
			data = f.collect(data, at)
		}
	}
}

// collect adds to a record that spans packets, and returns the unused bytes.
func (f *framer) collect(data []byte, at stream.Stamp) []byte {
	if len(f.partial) == 0 {
		f.began = at
		if f.side == stream.Client {
			f.capture.Hold(at.Time)
		}
	}
	n := min(len(data), f.wanted())
	f.partial = append(f.partial, data[:n]...)
	switch {
	case !plausible(f.partial):
		f.gap(0, at)
	case f.wanted() == 0:
		// A request is sent with its first byte, but a response can be acted
		// on only when its record is whole.
		if f.side == stream.Client {
			at = f.began
		}
		f.emit(event{kind: recordEvent, from: f.side, record: f.partial, at: at})
		f.release()
	case len(f.partial) == headerSize:
		f.partial = append(borrowBuffer(recordSize(f.partial)), f.partial...)
	}
	return data[n:]
}

// wanted is how many bytes would complete the header, or else the record.
func (f *framer) wanted() int {
	if len(f.partial) < headerSize {
		return headerSize - len(f.partial)
	}
	return recordSize(f.partial) - len(f.partial)
}

func (f *framer) release() {
	if f.side == stream.Client && len(f.partial) > 0 {
		f.capture.Release(f.began.Time)
	}
	returnBuffer(f.partial)
	f.partial = nil
}

// search skips to what looks like the header of an encrypted record. A false
// match does no harm, as it will not decrypt.
func (f *framer) search(data []byte) []byte {
	start := bytes.Index(data, []byte{applicationData, 3, 3})
	if start < 0 {
		return nil
	}
	f.searching = false
	return data[start:]
}

func (f *framer) gap(n int, at stream.Stamp) {
	lost := event{kind: gapEvent, from: f.side, at: at}
	switch {
	case 0 < n && n <= f.skip:
		f.skip -= n
		return
	case 0 < n && len(f.partial) >= headerSize && n <= f.wanted():
		f.skip = f.wanted() - n
		lost.record = f.partial[:headerSize]
	default:
		f.skip, f.searching = 0, true
	}
	f.emit(lost)
	f.release()
}
