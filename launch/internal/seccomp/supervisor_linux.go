package seccomp

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

// A Policy decides where a command's traffic goes. An error fails the call.
type Policy interface {
	// Divert returns the port of 127.0.0.1 that takes a TCP connection, or 0 to
	// leave the connection alone.
	Divert(to netip.AddrPort) (uint16, error)
	// Admit decides on traffic that cannot be diverted, such as UDP.
	Admit(network string, to netip.AddrPort) error
	// Unreadable is told of a program that hides its memory, and so where it
	// connects to. Its connections fail.
	Unreadable(program string)
}

// A Supervisor answers for the processes under one filter.
type Supervisor struct {
	listener *os.File
	policy   Policy
	// network names our network namespace, outside which our ports mean nothing.
	network string
	lookups lookups
	done    chan struct{}
}

// Supervise takes over a listener from Install, and tries it out: the first
// call must be that of Try. Unless nameServer is 0, it is the port of 127.0.0.1
// that gets all DNS queries.
func Supervise(listener int, policy Policy, nameServer uint16) (*Supervisor, error) {
	// This has Go wait for it as for a socket.
	_ = unix.SetNonblock(listener, true)
	s := &Supervisor{listener: os.NewFile(uintptr(listener), "seccomp"), policy: policy, lookups: lookups{port: nameServer}, done: make(chan struct{})}
	s.network, _ = os.Readlink("/proc/self/ns/net")
	if err := s.passTrial(); err != nil {
		_ = s.listener.Close()
		return nil, err
	}
	go func() {
		defer close(s.done)
		defer s.lookups.close()
		for s.serveOne(s.answer) == nil { //nolint:revive // The condition does the work.
		}
	}()
	return s, nil
}

// Close ends the supervision. Any process still under the filter can no longer connect.
func (s *Supervisor) Close() {
	_ = s.listener.Close()
	<-s.done
}

var errNoProcess = errors.New("no process is under the filter")

func (s *Supervisor) serveOne(decide func(*call) answer) error {
	raw, err := s.listener.SyscallConn()
	if err != nil {
		return err
	}
	var failure error
	err = raw.Read(func(listener uintptr) bool {
		// Receiving would block, whatever the descriptor's mode.
		events := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		switch _, err := unix.Poll(events, 0); {
		case err != nil:
		case events[0].Revents&unix.POLLIN != 0:
			if c := (&call{listener: listener}); c.receive() == nil {
				c.send(decide(c))
			}
		case events[0].Revents&unix.POLLHUP != 0:
			failure = errNoProcess
		case events[0].Revents == 0:
			return false
		}
		return true
	})
	return errors.Join(err, failure)
}

func (s *Supervisor) answer(c *call) answer {
	if c.arch != native.arch {
		return s.connect32(c)
	}
	switch c.number {
	case native.connect:
		return s.connect(c)
	case native.recvfrom, native.recvmsg:
		return s.lookups.receive(c)
	}
	return s.send(c)
}

func (s *Supervisor) connect32(c *call) answer {
	if c.number == native.socketcall32 {
		packed, err := c.read(c.args[1], 12)
		if err != nil {
			return s.unreadable(c, err)
		}
		for i := range 3 {
			c.args[i] = uint64(binary.LittleEndian.Uint32(packed[4*i:]))
		}
	}
	return s.connect(c)
}

func (s *Supervisor) connect(c *call) answer {
	to, err := c.readAddress(c.args[1], c.args[2])
	if err != nil {
		return s.unreadable(c, err)
	}
	if !to.IsValid() {
		return s.lookups.connectLocal(c)
	}
	k, err := c.socketKind()
	switch {
	case err != nil:
		return s.unreadable(c, err)
	case s.lookups.takes(k, to) && s.sharesNetwork(c):
		return s.lookups.connect(c, k, to)
	case k.network != "tcp" || !s.sharesNetwork(c):
		return verdict(s.policy.Admit(k.network, to))
	}
	port, err := s.policy.Divert(to)
	if port == 0 {
		return verdict(err)
	}
	return divert(c, k, port)
}

// divert connects the caller to a local port, in the least intrusive way that is open to us.
func divert(c *call, k kind, port uint16) answer {
	if socket, err := c.borrowSocket(); err == nil {
		defer unix.Close(socket)
		return outcome(0, connectLocally(socket, k, port))
	}
	if c.isPolled() {
		address := encodeAddress(k.family, netip.AddrPortFrom(loopback, port))
		if c.write(c.args[1], address[:min(len(address), int(uint32(c.args[2])))]) == nil {
			return proceed
		}
	}
	socket, err := newSocket(k)
	if err != nil {
		return outcome(0, err)
	}
	defer unix.Close(socket)
	if err := connectLocally(socket, k, port); err != nil {
		return outcome(0, err)
	}
	return outcome(0, c.replaceSocket(socket))
}

func (s *Supervisor) send(c *call) answer {
	messages, err := c.readMessages()
	if err != nil && c.number == native.sendto {
		return s.unreadable(c, err)
	}
	// Most calls of sendmsg name no address, so one that cannot be read goes ahead.
	for i, m := range messages {
		if !m.to.IsValid() {
			continue
		}
		k, err := c.socketKind()
		switch {
		case err != nil || k.network == "tcp":
			return proceed
		case i == 0 && s.lookups.takes(k, m.to) && s.sharesNetwork(c):
			return s.lookups.send(c, k, m)
		}
		if err := s.policy.Admit(k.network, m.to); err != nil {
			return outcome(0, err)
		}
	}
	return proceed
}

func (s *Supervisor) sharesNetwork(c *call) bool {
	network, err := os.Readlink(c.proc("ns/net"))
	return err != nil || network == s.network
}

// unreadable fails a call whose destination we could not learn.
func (s *Supervisor) unreadable(c *call, err error) answer {
	switch {
	case errors.Is(err, os.ErrPermission):
		s.policy.Unreadable(c.program())
	case errors.Is(err, unix.ENOENT):
		err = unix.EBADF
	case errors.Is(err, unix.ENODATA), errors.Is(err, unix.EOPNOTSUPP):
		err = unix.ENOTSOCK
	}
	return outcome(0, err)
}

func verdict(err error) answer {
	if err == nil {
		return proceed
	}
	return outcome(0, err)
}
