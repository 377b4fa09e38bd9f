package cli

import (
	"bytes"
	"context"
	"io"
	"os/signal"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"retrylint/launch"
)

const (
	// stallLimit is how long a stream may take no data once we have been told to end.
	stallLimit = time.Second
	// stallGrain is small, so that a slow reader is not taken for a stalled one.
	stallGrain = 4 << 10
)

// outlastStalls keeps a stream that nobody reads from holding the command up
// after a signal. What it would not take is lost.
func outlastStalls(cmd *cobra.Command) (release func()) {
	ending, release := signal.NotifyContext(context.Background(), launch.Signals...)
	cmd.SetOut(&stallableWriter{Writer: cmd.OutOrStdout(), ending: ending.Done()})
	cmd.SetErr(&stallableWriter{Writer: cmd.ErrOrStderr(), ending: ending.Done()})
	return release
}

type stallableWriter struct {
	io.Writer
	ending  <-chan struct{}
	stalled bool
}

func (w *stallableWriter) Write(data []byte) (int, error) {
	for piece := range slices.Chunk(bytes.Clone(data), stallGrain) {
		if w.stalled {
			break
		}
		if err := w.writePiece(piece); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

func (w *stallableWriter) writePiece(piece []byte) error {
	written := make(chan error, 1)
	go func() {
		_, err := w.Writer.Write(piece)
		written <- err
	}()
	select {
	case err := <-written:
		return err
	case <-w.ending:
	}
	select {
	case err := <-written:
		return err
	case <-time.After(stallLimit):
		w.stalled = true
		return nil
	}
}
