// Package pcap reads HTTP exchanges from pcap and pcapng captures, in files or
// live on a pipe. The packages under it are its layers, from file to HTTP.
package pcap

import (
	"errors"
	"io"
	"time"

	"retrylint/pcap/internal/file"
	"retrylint/pcap/internal/keylog"
	"retrylint/timeline"
)

// A KeyLog holds the secrets that decrypt TLS and QUIC.
type KeyLog = keylog.Log

// OpenKeyLog reads files in the SSLKEYLOGFILE format.
func OpenKeyLog(paths ...string) (*KeyLog, error) { return keylog.Open(paths...) }

// FollowKeyLog is OpenKeyLog for a live capture, whose program may not have
// created the files yet.
func FollowKeyLog(paths ...string) (*KeyLog, error) { return keylog.Follow(paths...) }

// Options say how to read a capture.
type Options struct {
	// File names the input in each Origin.
	File   string
	Policy timeline.BodyPolicy
	// Keys is nil if no key log was given. Several captures may share it at once.
	Keys *KeyLog
	// Ticks is set for a live capture. On each tick the reader looks for new
	// keys, and stops waiting for packets that the capture has dropped.
	Ticks <-chan time.Time
	// Next, if set, is asked at the end of each file for the one in which the
	// capture goes on. Its content is nil if there is none.
	Next func(Ending) (name string, content io.Reader)
}

// Detect reports whether an input's first bytes are those of a capture.
func Detect(first []byte) bool { return file.Detect(first) }

// Read gives the sink each exchange as soon as its packets have been read, and
// a note for whatever could not be. It calls the sink only on the caller's
// goroutine. An error means that the input is damaged; all that came before
// the damage has been delivered.
func Read(r io.Reader, opts Options, sink timeline.Sink) error {
	files := &pieces{Sink: sink, files: []piece{{name: opts.File}}}
	d := newDispatcher(opts, sink)
	for {
		end := d.readFile(r, opts.Ticks)
		if opts.Next == nil || !errors.Is(end, io.EOF) {
			return d.finish(end)
		}
		var name string
		if name, r = opts.Next(Ending{d}); r == nil {
			return d.finish(end)
		}
		files.files, d.capture.Sink = append(files.files, piece{name, d.at.Packet}), files
	}
}

// readFile returns io.EOF, errCutOff or the damage.
func (d *dispatcher) readFile(r io.Reader, ticks <-chan time.Time) error {
	source := startSource(r)
	for {
		select {
		case wall := <-ticks:
			d.tick(wall)
		case b := <-source.full:
			d.dispatch(b)
			if b.end != nil {
				return b.end
			}
			source.empty <- b
		}
	}
}
