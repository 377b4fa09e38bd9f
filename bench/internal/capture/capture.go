// Package capture stores a workload as a HAR or a packet capture. It shares no
// code with retrylint's readers, so that a mistake cannot cancel itself out.
package capture

import (
	"bufio"
	"io"

	"retrylint/bench/internal/workload"
)

// A Format starts a recording. Key log lines, if it has any, go to keys.
type Format func(file, keys io.Writer) Recording

// A Recording is a file being written.
type Recording interface {
	workload.Recorder
	// Close ends the file and returns the first error of the whole recording.
	Close() error
}

// An output counts what is written, and keeps the first error for Close.
type output struct {
	buffer *bufio.Writer
	size   int64
	err    error
}

func newOutput(w io.Writer) *output { return &output{buffer: bufio.NewWriterSize(w, 1<<20)} }

func (o *output) Write(data []byte) (int, error) {
	o.size += int64(len(data))
	return o.buffer.Write(data)
}

func (o *output) Size() int64 { return o.size }

func (o *output) check(err error) {
	if o.err == nil {
		o.err = err
	}
}

func (o *output) flush() error {
	o.check(o.buffer.Flush())
	return o.err
}
