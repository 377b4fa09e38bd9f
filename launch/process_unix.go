//go:build unix

package launch

import (
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Signals are those that would end retrylint, and that it catches in order to
// pass them on and clean up.
var Signals = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}

// inForeground reports whether we are the foreground job of a terminal.
func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}

// isolate gives the command a process group, which orphans stay in.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}

// Signal passes on a signal that we received, unless the terminal has already
// sent it to the command too.
func (p *Process) Signal(received os.Signal) {
	signal, _ := received.(syscall.Signal)
	if p.sharesTerminal && (signal == syscall.SIGINT || signal == syscall.SIGQUIT) {
		return
	}
	signalAll(p.ownTargets(), signal)
}

// Stop ends the command and what it started, by force if asking is not
// enough. After the command's own exit it ends what was left in its group.
func (p *Process) Stop() {
	targets := p.ownTargets()
	if p.running() {
		// Children may have left the group, or share ours.
		for _, pid := range descendants(p.cmd.Process.Pid) {
			// Its own group, if it leads one, holds what it starts from now on.
			targets = append(targets, pid, -pid)
		}
	}
	if signalAll(targets, syscall.SIGTERM) {
		// A wrapping shell dies at once, and its children still need their time.
		const exists = syscall.Signal(0)
		for end := time.Now().Add(gracePeriod); signalAll(targets, exists) && time.Now().Before(end); {
			time.Sleep(10 * time.Millisecond)
		}
		signalAll(targets, syscall.SIGKILL)
	}
	<-p.exited
}

// ownTargets names the command for kill(2), to which a group is negative.
func (p *Process) ownTargets() []int {
	switch {
	case !p.sharesTerminal:
		return []int{-p.cmd.Process.Pid}
	case p.running():
		return []int{p.cmd.Process.Pid}
	}
	return nil
}

func signalAll(targets []int, signal syscall.Signal) (reachedAny bool) {
	for _, target := range targets {
		reachedAny = syscall.Kill(target, signal) == nil || reachedAny
	}
	return reachedAny
}

func descendants(root int) []int {
	children := childrenByParent()
	family := []int{root}
	for i := 0; i < len(family); i++ {
		parent := family[i]
		family = append(family, children[parent]...)
		delete(children, parent)
	}
	return family[1:]
}
