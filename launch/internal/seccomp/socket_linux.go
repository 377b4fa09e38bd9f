package seccomp

import (
	"errors"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A kind is what a socket was made for.
type kind struct {
	family int
	// network is "tcp", "udp", or the kernel's name for another protocol.
	network string
}

func (c *call) socketFile() string { return c.proc("fd/" + strconv.Itoa(c.descriptor())) }

func (c *call) socketKind() (kind, error) {
	name := make([]byte, 32)
	n, err := unix.Getxattr(c.socketFile(), "system.sockprotoname", name)
	if err != nil {
		return kind{}, err
	}
	network, isIPv6 := strings.CutSuffix(strings.ToLower(unix.ByteSliceToString(name[:n])), "v6")
	if network == "mptcp" {
		network = "tcp"
	}
	if isIPv6 {
		return kind{unix.AF_INET6, network}, nil
	}
	return kind{unix.AF_INET, network}, nil
}

// socketID is the same for all descriptors of one socket.
func (c *call) socketID() string {
	id, _ := os.Readlink(c.socketFile())
	return id
}

func (c *call) socketFlags() (int, error) {
	return c.procNumber("fdinfo/"+strconv.Itoa(c.descriptor()), "flags", 8)
}

// borrowSocket returns a descriptor of ours for the caller's own socket, which
// so keeps its options. Docker's default profile forbids it.
func (c *call) borrowSocket() (int, error) {
	id, err := c.procNumber("status", "Tgid", 10)
	if err != nil {
		return 0, err
	}
	process, err := unix.PidfdOpen(id, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(process)
	if err := c.stillWaiting(); err != nil {
		return 0, err
	}
	return unix.PidfdGetfd(process, c.descriptor(), 0)
}

func newSocket(k kind) (int, error) {
	if k.network == "udp" {
		return unix.Socket(k.family, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	}
	socket, err := unix.Socket(k.family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err == nil {
		// It stands in for one whose options are unknown, and most clients set this.
		_ = unix.SetsockoptInt(socket, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
	}
	return socket, err
}

// replaceSocket puts a socket of ours in the place of the caller's.
func (c *call) replaceSocket(socket int) error {
	flags, err := c.socketFlags()
	if err != nil {
		return err
	}
	if err := unix.SetNonblock(socket, flags&unix.O_NONBLOCK != 0); err != nil {
		return err
	}
	request := struct {
		id                                 uint64
		flags, source, target, targetFlags uint32
	}{c.id, unix.SECCOMP_ADDFD_FLAG_SETFD, uint32(socket), uint32(c.descriptor()), uint32(flags & unix.O_CLOEXEC)}
	return c.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request))
}

// isPolled reports whether the caller has put the socket in an epoll set, which
// would never tell it of a replacement.
func (c *call) isPolled() bool {
	entries, _ := os.ReadDir(c.proc("fd"))
	for _, entry := range entries {
		if target, _ := os.Readlink(c.proc("fd/" + entry.Name())); target != "anon_inode:[eventpoll]" {
			continue
		}
		set, _ := os.ReadFile(c.proc("fdinfo/" + entry.Name()))
		if found, _ := regexp.Match(`tfd: *`+strconv.Itoa(c.descriptor())+` `, set); found {
			return true
		}
	}
	return false
}

// allowIPv4 lets a socket that is not bound yet reach 127.0.0.1.
func allowIPv4(socket int, k kind) {
	if k.family == unix.AF_INET6 {
		_ = unix.SetsockoptInt(socket, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY, 0)
	}
}

// connectLocally gives the result of a first connect, even for a call that a
// signal has made the kernel repeat.
func connectLocally(socket int, k kind, port uint16) error {
	allowIPv4(socket, k)
	err := unix.Connect(socket, loopbackAddress(k.family, port))
	for errors.Is(err, unix.EINTR) {
		err = unix.Connect(socket, loopbackAddress(k.family, port))
	}
	switch {
	case errors.Is(err, unix.EISCONN):
		return nil
	case errors.Is(err, unix.EALREADY):
		return unix.EINPROGRESS
	}
	return err
}
