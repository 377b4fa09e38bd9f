package keylog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Open reads key log files. With no paths it is the same as New.
func Open(paths ...string) (*Log, error) { return open(paths, false) }

// Follow is Open for a live capture, whose program may not have created its
// key log yet.
func Follow(paths ...string) (*Log, error) { return open(paths, true) }

func open(paths []string, mayBeAbsent bool) (*Log, error) {
	log := New()
	for _, path := range paths {
		f := &file{path: path}
		if err := f.read(log); err != nil && (!mayBeAbsent || !errors.Is(err, fs.ErrNotExist)) {
			return nil, fmt.Errorf("cannot read the key log: %w", err)
		}
		log.files, log.given = append(log.files, f), true
	}
	log.initial, log.recent, log.grown = log.recent, secrets{}, false
	return log, nil
}

// Poll reads what was written to the files since they were last read.
func (l *Log) Poll() {
	for _, f := range l.files {
		if f.changed() {
			// A failure shows as connections whose keys are missing.
			_ = f.read(l)
		}
	}
}

// Refresh polls, and reports whether secrets were added since its last call.
func (l *Log) Refresh() bool {
	l.Poll()
	grown := l.grown
	l.grown = false
	return grown
}

// tailSize is enough of a secret to tell a file that grew from a new one.
const tailSize = 32

// A file is a key log that its program may still be writing.
type file struct {
	path   string
	seen   fs.FileInfo
	offset int64
	tail   []byte
	source source
}

func (f *file) changed() bool {
	now, err := os.Stat(f.path)
	if err != nil || !now.Mode().IsRegular() {
		return false
	}
	return f.seen == nil || now.Size() != f.offset || !now.ModTime().Equal(f.seen.ModTime())
}

func (f *file) read(log *Log) error {
	in, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer in.Close()
	if f.seen, err = in.Stat(); err != nil {
		return err
	}
	if !f.resume(in) {
		f.source, f.offset = newSource(log), 0
	}
	n, err := io.Copy(f, in)
	f.offset += n
	f.source.peekLastLine()
	return err
}

// Write passes on the file's next bytes and remembers how they ended.
func (f *file) Write(p []byte) (int, error) {
	f.tail = append(f.tail[:0], p[max(0, len(p)-tailSize):]...)
	return f.source.Write(p)
}

// resume seeks to where its own last read ended, unless the file has been written
// anew, as it is by a program that truncates its key log on every run.
func (f *file) resume(in *os.File) bool {
	if len(f.tail) == 0 {
		return false
	}
	tail := make([]byte, len(f.tail))
	if _, err := in.ReadAt(tail, f.offset-int64(len(tail))); err != nil || !bytes.Equal(tail, f.tail) {
		return false
	}
	_, err := in.Seek(f.offset, io.SeekStart)
	return err == nil
}
