package output

import (
	"bytes"
	"os"
)

// spoolBuffer is how much a spool gathers before it writes.
const spoolBuffer = 256 << 10

// A Spool keeps bytes in a temporary file, which it makes once it needs one.
// What the disk will not take stays in memory. The zero value is ready for use.
type Spool struct {
	file    *os.File
	written int64
	tail    []byte
	failed  bool
}

// Append adds data at the end.
func (s *Spool) Append(data []byte) {
	if s.tail = append(s.tail, data...); len(s.tail) >= spoolBuffer && !s.failed {
		s.failed = s.flush() != nil
	}
}

func (s *Spool) flush() (err error) {
	if s.file == nil {
		if s.file, err = CreateScratch("retrylint-findings"); err != nil {
			return err
		}
	}
	n, err := s.file.Write(s.tail)
	s.written, s.tail = s.written+int64(n), append(s.tail[:0], s.tail[n:]...)
	return err
}

// ReadAt reads back what was appended.
func (s *Spool) ReadAt(buffer []byte, offset int64) (n int, err error) {
	if offset < s.written {
		if n, err = s.file.ReadAt(buffer[:min(int64(len(buffer)), s.written-offset)], offset); err != nil || n == len(buffer) {
			return n, err
		}
	}
	more, err := bytes.NewReader(s.tail).ReadAt(buffer[n:], offset+int64(n)-s.written)
	return n + more, err
}

// Close removes the file.
func (s *Spool) Close() { RemoveScratch(s.file) }

// CreateScratch makes a temporary file that only its owner can read.
func CreateScratch(prefix string) (*os.File, error) {
	file, err := os.CreateTemp("", prefix)
	if err == nil {
		// Where an open file can be removed, not even a kill leaves it behind.
		_ = os.Remove(file.Name())
	}
	return file, err
}

// RemoveScratch ends a file of CreateScratch, or does nothing for nil.
func RemoveScratch(file *os.File) {
	if file != nil {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
}
