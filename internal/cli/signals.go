package cli

import (
	"os"
	"os/signal"
	"syscall"

	"retrylint/launch"
)

// catchSignals keeps signals from ending us before we have cleaned up.
func catchSignals() (signals <-chan os.Signal, release func()) {
	caught := make(chan os.Signal, 4)
	signal.Notify(caught, launch.Signals...)
	// Once caught, SIGPIPE leaves a closed output to fail like any other write.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	return caught, func() {
		signal.Stop(caught)
		signal.Stop(brokenPipe)
	}
}
