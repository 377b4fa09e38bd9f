package input

import (
	"errors"
	"sync"
	"time"

	"retrylint/timeline"
)

// A Capture takes the traffic of one file, or of the pieces that tcpdump rotated.
type Capture interface {
	timeline.Sink
	// Quiet is told now and then how long a pipe of packets has been quiet.
	Quiet(time.Duration)
	// End is the last call.
	End()
}

// A Begin returns what takes the capture that starts with the named file.
// Packets come in about the order of time, and the entries of a HAR in any.
type Begin func(name string, inOrder bool) Capture

// Read hands over each capture by itself, never making two calls at once. It
// reads all that it can, and reports every input that failed.
func (r *Reader) Read(names []string, begin Begin) error {
	var failures []error
	fail := func(name string, err error) {
		capture := begin(name, true)
		failures = append(failures, failure(name, err, capture))
		capture.End()
	}
	files := rotation{reader: r}
	var pipes []*source
	for _, name := range names {
		switch s, err := r.open(name); {
		case err != nil:
			fail(name, err)
		case !s.packets || len(names) == 1 || name == StandardInput && !s.live:
			failures = append(failures, r.readCapture(s, begin(name, s.packets)))
		case s.live:
			pipes = append(pipes, s)
		default:
			files.add(s)
		}
	}
	for s := range files.firstPieces() {
		failures = append(failures, r.readCapture(s, begin(s.name, true)))
	}
	for _, file := range files.unopened {
		fail(file.name, file.err)
	}
	return errors.Join(append(failures, r.readPipes(pipes, begin)...)...)
}

func (r *Reader) readCapture(s *source, capture Capture) (err error) {
	defer capture.End()
	switch {
	case !s.packets:
		err = r.read(s, capture)
	case s.live:
		err = r.start(s).drain(capture, capture.Quiet)
	default:
		err = r.start(s).drain(capture, func(time.Duration) {})
	}
	// The source has moved on to the piece that was read last.
	return failure(s.name, err, capture)
}

// readPipes reads side by side, since a pipe that had to wait would drop packets.
func (r *Reader) readPipes(pipes []*source, begin Begin) []error {
	failures := make([]error, len(pipes))
	var turn sync.Mutex
	var readers sync.WaitGroup
	for i, s := range pipes {
		turn.Lock()
		capture := inTurn{begin(s.name, true), &turn}
		turn.Unlock()
		readers.Go(func() { failures[i] = r.readCapture(s, capture) })
	}
	readers.Wait()
	return failures
}

// inTurn is a capture that takes turns with others.
type inTurn struct {
	capture Capture
	turn    *sync.Mutex
}

func (t inTurn) do(call func()) {
	t.turn.Lock()
	defer t.turn.Unlock()
	call()
}

func (t inTurn) Exchange(e *timeline.Exchange) { t.do(func() { t.capture.Exchange(e) }) }
func (t inTurn) Note(note timeline.Note)       { t.do(func() { t.capture.Note(note) }) }
func (t inTurn) Quiet(quiet time.Duration)     { t.do(func() { t.capture.Quiet(quiet) }) }
func (t inTurn) End()                          { t.do(t.capture.End) }
