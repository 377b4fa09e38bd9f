package seccomp

import (
	"errors"
	"fmt"
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// trialTimeout is for a kernel that takes the filter and then ignores it.
const trialTimeout = 10 * time.Second

// Try makes one connection from the filtered thread, for Supervise to divert.
// Whether that works depends on the kernel, on Yama and on any sandbox around
// us, so nothing but trying can tell.
func Try() {
	if socket, err := newSocket(kind{unix.AF_INET, "tcp"}); err == nil {
		_ = unix.Connect(socket, loopbackAddress(unix.AF_INET, 0))
		_ = unix.Close(socket)
	}
}

func (s *Supervisor) passTrial() error {
	target, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: loopback.AsSlice()})
	if err != nil {
		return err
	}
	defer target.Close()
	_ = s.listener.SetReadDeadline(time.Now().Add(trialTimeout))
	defer s.listener.SetReadDeadline(time.Time{}) //nolint:errcheck // It fails only once closed.

	var failure error
	for tried := false; !tried && err == nil; {
		err = s.serveOne(func(c *call) answer {
			tried, failure = true, divertTrial(c, uint16(target.Addr().(*net.TCPAddr).Port))
			return outcome(0, failure)
		})
	}
	return errors.Join(err, failure)
}

func divertTrial(c *call, port uint16) error {
	if _, err := c.readAddress(c.args[1], c.args[2]); err != nil {
		return fmt.Errorf("a child's memory cannot be read: %w", err)
	}
	k, err := c.socketKind()
	if err != nil {
		return fmt.Errorf("a child's sockets cannot be examined: %w", err)
	}
	if errno := divert(c, k, port).negatedErrno; errno != 0 {
		return fmt.Errorf("a child's socket cannot be redirected: %w", unix.Errno(-errno))
	}
	return nil
}
