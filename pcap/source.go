package pcap

import (
	"errors"
	"fmt"
	"io"

	"github.com/gopacket/gopacket/layers"

	"retrylint/pcap/internal/file"
	"retrylint/pcap/internal/link"
	"retrylint/timeline"
)

const (
	// batchSize is small enough for a batch to stay in the processor's cache.
	batchSize = 256 << 10
	// batches is how far reading may run ahead.
	batches = 4
)

// errCutOff is an input that ends inside a record, as when tcpdump is killed.
var errCutOff = errors.New("cut off")

// A frame is a decoded record of the capture file.
type frame struct {
	link.Packet
	time     timeline.Instant
	source   int32
	linkType layers.LinkType
	kind     file.Kind
	short    bool
}

// A batch is the frames that one read completed.
type batch struct {
	buffer []byte
	frames []frame
	// end is set on the last batch: io.EOF, errCutOff or the damage.
	end error
}

// A source reads and decodes on a goroutine of its own, beside the one that
// follows connections.
type source struct {
	input       io.Reader
	parser      file.Parser
	decoder     link.Decoder
	full, empty chan *batch
	// rest is the start of a record that the last batch did not complete.
	rest   []byte
	offset int64
}

func startSource(input io.Reader) *source {
	s := &source{input: input, full: make(chan *batch, batches), empty: make(chan *batch, batches)}
	for range batches {
		s.empty <- &batch{}
	}
	go s.run()
	return s
}

func (s *source) run() {
	for b := range s.empty {
		end := s.fill(b)
		b.end = end
		s.full <- b
		if end != nil {
			return
		}
	}
}

// fill reads until it has a frame, and no longer: a pipe may go quiet.
func (s *source) fill(b *batch) error {
	b.frames = b.frames[:0]
	for len(b.frames) == 0 {
		data, readErr := s.read(b)
		if err := s.decode(b, data); err != nil {
			return fmt.Errorf("the capture is damaged at byte %d: %w", s.offset, err)
		}
		switch {
		case readErr == nil:
		case !errors.Is(readErr, io.EOF):
			return readErr
		case !s.parser.Started():
			return errors.New("the capture ends inside its file header")
		case len(s.rest) > 0:
			return errCutOff
		default:
			return io.EOF
		}
	}
	return nil
}

// read returns the unfinished record and whatever one read adds to it.
func (s *source) read(b *batch) ([]byte, error) {
	if len(b.buffer) <= len(s.rest) {
		b.buffer = make([]byte, max(batchSize, 2*len(s.rest)))
	}
	// A long record is already in place from its second read on.
	if len(s.rest) > 0 && &s.rest[0] != &b.buffer[0] {
		copy(b.buffer, s.rest)
	}
	n, err := io.ReadAtLeast(s.input, b.buffer[len(s.rest):], 1)
	return b.buffer[:len(s.rest)+n], err
}

func (s *source) decode(b *batch, data []byte) error {
	var record file.Record
	for {
		size, err := s.parser.Next(data, &record)
		if size == 0 || err != nil {
			s.rest = data
			return err
		}
		data, s.offset = data[size:], s.offset+int64(size)
		if record.Kind == file.Other {
			continue
		}
		b.frames = append(b.frames, frame{})
		f := &b.frames[len(b.frames)-1]
		f.time, f.source, f.linkType, f.kind, f.short = record.Time, int32(record.Interface), record.Link, record.Kind, record.Short
		if record.Kind == file.Secrets {
			f.Payload = record.Data
		} else {
			s.decoder.Decode(record.Link, record.Data, &f.Packet)
		}
	}
}
