// Package launch runs the user's command: it leads its traffic to the proxy,
// passes signals on, and stops the command with everything that it started.
package launch

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"retrylint/redact"
)

// gracePeriod is how long a command may take to exit once asked to.
const gracePeriod = 2 * time.Second

// outputDelay is how long the end of a command is held up by a background child
// that has inherited its output.
const outputDelay = 200 * time.Millisecond

// A Command is a program to run.
type Command struct {
	Args []string
	// Env is added to our own environment.
	Env []Variable
	// Dir is where it runs; "" is where we do.
	Dir string
	// Interceptor is nil for a command that runs outside the proxy.
	Interceptor *Interceptor
	// Stdin is nil for a command that runs unattended. Any other shares our
	// terminal, if we have one.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Process is a started Command. The caller must Stop it, even after its exit.
type Process struct {
	pid    int
	family family
	// sharesTerminal says that the keyboard's signals reach it without our help.
	sharesTerminal bool
	exited         chan struct{}
	failure        string
	stopping       sync.Once
}

// A family is a command and all that it has started, as one system tracks them.
type family interface {
	// wait returns the command's Failure when it has ended.
	wait() string
	// members are the processes that are left.
	members() []int
	// close ends them by force.
	close()
}

// Start starts the command.
func Start(command Command) (*Process, error) {
	cmd := exec.Command(command.Args[0], command.Args[1:]...)
	cmd.Dir = command.Dir
	cmd.Env = withVariables(cmd.Environ(), command.Env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = command.Stdin, command.Stdout, command.Stderr, outputDelay

	p := &Process{sharesTerminal: command.Stdin != nil && inForeground(), exited: make(chan struct{})}
	if !p.sharesTerminal {
		isolate(cmd)
	}
	err := cmd.Err
	if err == nil {
		p.pid, p.family, err = startFamily(cmd, command.Interceptor)
	}
	if err != nil {
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		if strings.Contains(command.Args[0], " ") {
			err = fmt.Errorf("%w; to run a shell command, put sh -c before it", err)
		}
		return nil, fmt.Errorf("cannot run %s: %w", redact.Command(command.Args[:1], nil), err)
	}
	go func() {
		p.failure = p.family.wait()
		close(p.exited)
	}()
	return p, nil
}

// Stop ends the command and what it started, by force if asking is not enough.
// It touches no other command's processes.
func (p *Process) Stop() {
	p.stopping.Do(func() {
		p.askToEnd()
		p.family.close()
		<-p.exited
	})
}

// Exited is closed when the command has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Failure waits for the command and says how it failed, such as "exit status
// 1". It is "" after a success.
func (p *Process) Failure() string {
	<-p.exited
	return p.failure
}

// awaitChild is wait for a command that is our own child.
func awaitChild(cmd *exec.Cmd) string {
	_ = cmd.Wait() // ProcessState has the outcome.
	if cmd.ProcessState.Success() {
		return ""
	}
	return cmd.ProcessState.String()
}

func (p *Process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}
