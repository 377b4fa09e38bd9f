//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// launcherVariable makes this program a launcher, and names the output file.
const launcherVariable = "RETRYLINT_BENCH_OUTPUT"

// A process is a command under a launcher, which is a fresh copy of this
// program. Linux starts a child's peak memory at that of its parent, and the
// first copy has generated the inputs.
type process struct {
	name           string
	launcher       *exec.Cmd
	report, stderr bytes.Buffer
}

func (b *bench) start(command []string) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{name: filepath.Base(command[0]), launcher: exec.Command(self, command...)}
	p.launcher.Env = append(os.Environ(), launcherVariable+"="+b.output())
	p.launcher.Stdout, p.launcher.Stderr = &p.report, &p.stderr
	return p, p.launcher.Start()
}

func (p *process) interrupt() error { return p.launcher.Process.Signal(os.Interrupt) }

func (p *process) wait(wantExit int) (usage, error) {
	var used usage
	err := p.launcher.Wait()
	if err == nil {
		err = json.Unmarshal(p.report.Bytes(), &used)
	}
	if err == nil && used.Exit != wantExit {
		err = fmt.Errorf("exit code %d, want %d", used.Exit, wantExit)
	}
	if err != nil {
		return usage{}, fmt.Errorf("%s: %w\n%.2000s", p.name, err, p.stderr.Bytes())
	}
	return used, nil
}

// launch runs its arguments as a command, passes on an interrupt, and prints the usage.
func launch() error {
	output, err := os.Create(os.Getenv(launcherVariable))
	if err != nil {
		return err
	}
	defer output.Close()
	command := exec.Command(os.Args[1], os.Args[2:]...)
	command.Stdout, command.Stderr = output, os.Stderr
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)

	start := time.Now()
	if err := command.Start(); err != nil {
		return err
	}
	go func() { _ = command.Process.Signal(<-interrupts) }()
	err = command.Wait()
	wall := time.Since(start)
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return err
	}
	state := command.ProcessState
	return json.NewEncoder(os.Stdout).Encode(usage{wall, state.UserTime() + state.SystemTime(), peakMemory(state), state.ExitCode()})
}

func peakMemory(state *os.ProcessState) int64 {
	size := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // It has 32 bits on some systems.
	if runtime.GOOS == "darwin" {
		return size
	}
	return size * 1024
}
