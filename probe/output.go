package probe

import (
	"bytes"
	"io"
	"sync"
)

const maxOutput = 2000

// lastOutput keeps the end of a command's output, which often says why it failed.
type lastOutput struct {
	mu   sync.Mutex
	text []byte
	cut  bool
}

func (o *lastOutput) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text = append(o.text, p...)
	if extra := len(o.text) - maxOutput; extra > 0 {
		o.text, o.cut = o.text[extra:], true
	}
	return len(p), nil
}

// String leaves out a line whose start is lost, since that may have named a secret.
func (o *lastOutput) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	text := o.text
	if o.cut {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return string(bytes.TrimSpace(text))
}

// A lockedWriter is shared by the runs that go on side by side.
type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}
