// Package input opens captures, tells their formats apart by content, and
// sorts rotated files into the captures that they are pieces of.
package input

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/klauspost/compress/gzip"

	"retrylint/har"
	"retrylint/pcap"
	"retrylint/timeline"
)

// StandardInput is the argument that names standard input.
const StandardInput = "-"

// tickInterval is how often a quiet pipe is looked at.
const tickInterval = 100 * time.Millisecond

// A Reader reads the captures of one command.
type Reader struct {
	Stdin  io.Reader
	Policy timeline.BodyPolicy
	// Keys is nil without a key log.
	Keys *pcap.KeyLog
	// Interrupt, when it is done, ends a pipe once what is in it has been read.
	Interrupt context.Context
	// Progress, if set, is told how many more bytes were read from files.
	Progress func(bytes int)
}

// A source is an open capture.
type source struct {
	name    string
	content io.Reader
	close   func() error
	// packets tells a packet capture from a HAR; live, a pipe from a file.
	packets, live bool
	// archive is set for a zip file, in place of content.
	archive *zip.Reader
	// next is set where the capture may go on in another file.
	next func(pcap.Ending) (string, io.Reader)
}

// IsPipe reports whether an argument names something that is still being
// written, as opposed to a file.
func (r *Reader) IsPipe(name string) bool {
	info, err := os.Stat(name)
	if name == StandardInput {
		file, isFile := r.Stdin.(*os.File)
		if !isFile {
			return true
		}
		info, err = file.Stat()
	}
	return err == nil && !info.Mode().IsRegular()
}

func (r *Reader) open(name string) (*source, error) {
	s := &source{name: name, content: r.Stdin, close: func() error { return nil }, live: r.IsPipe(name)}
	if name != StandardInput {
		file, err := os.Open(name)
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, pathError.Err
		}
		s.content, s.close = file, file.Close
	}
	if s.live {
		s.content = newPipe(r.Interrupt, s.content)
	} else if r.Progress != nil {
		s.content = io.TeeReader(s.content, counter(r.Progress))
	}
	if err := s.identify(); err != nil {
		_ = s.close()
		return nil, err
	}
	return s, nil
}

type counter func(bytes int)

func (c counter) Write(data []byte) (int, error) {
	c(len(data))
	return len(data), nil
}

func (s *source) identify() error {
	start, err := s.peek()
	if err == nil && bytes.HasPrefix(start, []byte("\x1f\x8b")) {
		if s.content, err = gzip.NewReader(s.content); err == nil {
			start, err = s.peek()
		}
	}
	if err != nil {
		return err
	}
	if s.packets = pcap.Detect(start); s.packets {
		return nil
	}
	if bytes.HasPrefix(start, []byte(zipMagic)) {
		return s.openArchive()
	}
	return wrongKind(start)
}

// peek returns the first bytes without waiting for more than a file's magic.
func (s *source) peek() ([]byte, error) {
	const least, most = 12, 1024
	start := make([]byte, most)
	n, err := io.ReadAtLeast(s.content, start, least)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	s.content = io.MultiReader(bytes.NewReader(start[:n]), s.content)
	return start[:n], err
}

// read feeds a source to a sink, and closes it.
func (r *Reader) read(s *source, sink timeline.Sink) error {
	defer func() { _ = s.close() }()
	if s.archive != nil {
		return har.ReadArchive(s.archive, har.Options{File: s.name, Policy: r.Policy}, sink)
	}
	if !s.packets {
		return har.Read(s.content, har.Options{File: s.name, Policy: r.Policy}, sink)
	}
	options := pcap.Options{File: s.name, Policy: r.Policy, Keys: r.Keys, Next: s.next}
	if s.live {
		ticker := time.NewTicker(tickInterval)
		defer ticker.Stop()
		options.Ticks = ticker.C
	}
	return pcap.Read(s.content, options, sink)
}

// failure notes an input's error in the report, and names the input in it.
func failure(name string, err error, sink timeline.Sink) error {
	if err == nil {
		return nil
	}
	sink.Note(timeline.Note{Kind: timeline.Damaged, Origin: timeline.Origin{File: name}})
	if name == StandardInput {
		name = "standard input"
	}
	return fmt.Errorf("%s: %w", name, err)
}
