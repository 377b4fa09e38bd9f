// Package launch runs the user's command: it points each runtime at the proxy,
// passes signals on, and stops the command with everything that it started.
package launch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"retrylint/redact"
)

// gracePeriod is how long a command may take to exit once asked to.
const gracePeriod = 2 * time.Second

// A Command is a program to run.
type Command struct {
	Args []string
	// Env is added to our own environment.
	Env []Variable
	// Stdin is nil for a command that runs unattended. Any other shares our
	// terminal, if we have one.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Process is a started Command.
type Process struct {
	cmd *exec.Cmd
	// sharesTerminal says that the keyboard's signals reach it without our help.
	sharesTerminal bool
	exited         chan struct{}
}

// Start starts the command.
func Start(command Command) (*Process, error) {
	cmd := exec.Command(command.Args[0], command.Args[1:]...)
	cmd.Env = os.Environ()
	for _, variable := range command.Env {
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = command.Stdin, command.Stdout, command.Stderr
	// A background child that inherited the output must not hold up Wait.
	cmd.WaitDelay = 200 * time.Millisecond

	p := &Process{cmd: cmd, sharesTerminal: command.Stdin != nil && inForeground(), exited: make(chan struct{})}
	if !p.sharesTerminal {
		isolate(cmd)
	}
	if err := cmd.Start(); err != nil {
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		if strings.Contains(command.Args[0], " ") {
			err = fmt.Errorf("%w; to run a shell command, put sh -c before it", err)
		}
		return nil, fmt.Errorf("cannot run %s: %w", redact.Text(command.Args[0]), err)
	}
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome.
		close(p.exited)
	}()
	return p, nil
}

// Exited is closed when the command has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Failure waits for the command and says how it failed, such as "exit status
// 1". It is "" after a success.
func (p *Process) Failure() string {
	<-p.exited
	if p.cmd.ProcessState.Success() {
		return ""
	}
	return p.cmd.ProcessState.String()
}

func (p *Process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}
