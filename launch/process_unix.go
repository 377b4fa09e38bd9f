//go:build unix

package launch

import (
	"os"
	"os/exec"
	"slices"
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
	switch {
	case !p.sharesTerminal:
		_ = syscall.Kill(-p.pid, signal)
	case p.running():
		_ = syscall.Kill(p.pid, signal)
	}
}

// askToEnd sends each process one SIGTERM, and gives them time.
func (p *Process) askToEnd() {
	members := p.family.members()
	targets := map[int]bool{}
	for _, pid := range members {
		// A whole group, which is negative, also takes in what was started just now.
		if group, err := unix.Getpgid(pid); err == nil && (group == p.pid || slices.Contains(members, group)) {
			pid = -group
		}
		targets[pid] = true
	}
	for target := range targets {
		_ = syscall.Kill(target, syscall.SIGTERM)
	}
	// A wrapping shell dies at once, and its children still need their time.
	for end := time.Now().Add(gracePeriod); len(members) > 0 && time.Now().Before(end); members = p.family.members() {
		time.Sleep(10 * time.Millisecond)
	}
}
