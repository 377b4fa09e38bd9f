package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"retrylint/internal/input"
	"retrylint/pcap"
	"retrylint/timeline"
)

// longInput is the size from which reading takes long enough for a progress bar.
const longInput = 128 << 20

const keyLogVariable = "SSLKEYLOGFILE"

// captureFlags are the flags of the commands that read captures.
type captureFlags struct{ keyLogs []string }

func (f *captureFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.keyLogs, "keylog", nil, "TLS key log `FILE` (repeatable; SSLKEYLOGFILE is read too)")
}

// files lists what is read along with the captures, standard input included.
func (f *captureFlags) files(names []string) []string {
	files := slices.Concat(names, f.keyLogs, []string{os.Getenv(keyLogVariable)})
	if slices.Contains(names, input.StandardInput) {
		files = append(files, "/dev/stdin")
	}
	return files
}

// captureNames turns arguments into captures. With none, it is standard input.
func captureNames(cmd *cobra.Command, args []string) ([]string, error) {
	if len(args) > 0 {
		return input.Expand(args)
	}
	if terminalWidth(cmd.InOrStdin()) > 0 {
		return nil, errors.New("name a HAR file, a packet capture or a directory; see " + cmd.CommandPath() + " --help")
	}
	return []string{input.StandardInput}, nil
}

// newReader prepares to read the captures. Call done when they are read.
func (f *captureFlags) newReader(cmd *cobra.Command, names []string, policy timeline.BodyPolicy) (reader *input.Reader, done func(), err error) {
	reader = &input.Reader{Stdin: cmd.InOrStdin(), Policy: policy, Interrupt: cmd.Context()}
	live := slices.ContainsFunc(names, reader.IsPipe)
	if reader.Keys, err = f.openKeyLogs(live); err != nil {
		return nil, nil, err
	}
	if live {
		// The first Ctrl-C ends the capture; a second has its usual effect.
		interrupt, stop := signal.NotifyContext(cmd.Context(), endingSignals()...)
		context.AfterFunc(interrupt, func() {
			// A closing terminal sends SIGHUP twice: from the shell, then from the kernel.
			signal.Ignore(syscall.SIGHUP)
			stop()
		})
		reader.Interrupt = interrupt
		return reader, func() {}, nil
	}
	size := input.Size(names)
	if size < longInput || terminalWidth(cmd.ErrOrStderr()) == 0 {
		return reader, func() {}, nil
	}
	bar := progressbar.NewOptions64(size,
		progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetDescription("reading"), progressbar.OptionShowBytes(true),
		progressbar.OptionSetWidth(30), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	reader.Progress = func(bytes int) { _ = bar.Add(bytes) }
	return reader, func() { _ = bar.Finish() }, nil
}

// endingSignals end a live capture. Under nohup, SIGHUP is not one of them.
func endingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

func (f *captureFlags) openKeyLogs(live bool) (*pcap.KeyLog, error) {
	paths := f.keyLogs
	if path := os.Getenv(keyLogVariable); path != "" {
		if _, err := os.Stat(path); err == nil || live {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	if live {
		return pcap.FollowKeyLog(paths...)
	}
	return pcap.OpenKeyLog(paths...)
}
