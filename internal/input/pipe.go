package input

import (
	"context"
	"io"
	"time"
)

// farewell is how long a pipe is still read after Ctrl-C. The signal reaches
// tcpdump too, which then writes its last packets and closes the pipe.
const farewell = time.Second

// A pipe is a reader that an interrupt turns into an end of file, even when
// the writer lives on.
type pipe struct {
	source io.Reader
	over   chan struct{}
	reads  chan readResult
}

type readResult struct {
	n   int
	err error
}

func newPipe(interrupt context.Context, source io.Reader) *pipe {
	widen(source)
	p := &pipe{source: source, over: make(chan struct{}), reads: make(chan readResult, 1)}
	context.AfterFunc(interrupt, func() { time.AfterFunc(farewell, func() { close(p.over) }) })
	return p
}

func (p *pipe) Read(buffer []byte) (int, error) {
	select {
	case <-p.over:
		return 0, io.EOF
	default:
	}
	go func() {
		n, err := p.source.Read(buffer)
		p.reads <- readResult{n, err}
	}()
	select {
	case result := <-p.reads:
		return result.n, result.err
	case <-p.over:
		return 0, io.EOF
	}
}
