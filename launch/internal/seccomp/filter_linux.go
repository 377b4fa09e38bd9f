package seccomp

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// An abi holds the numbers of the system calls that we watch on one processor.
type abi struct {
	arch                                                  uint32
	connect, sendto, sendmsg, sendmmsg, recvfrom, recvmsg uint32
	// The processor also runs 32-bit programs, of which we watch only connect.
	// On x86 they may reach it through socketcall.
	arch32, connect32, socketcall32 uint32
}

const noSuchCall = 1<<32 - 1

var native, supported = map[string]abi{
	"amd64": {unix.AUDIT_ARCH_X86_64, 42, 44, 46, 307, 45, 47, unix.AUDIT_ARCH_I386, 362, 102},
	"arm64": {unix.AUDIT_ARCH_AARCH64, 203, 206, 211, 269, 207, 212, unix.AUDIT_ARCH_ARM, 283, noSuchCall},
}[runtime.GOARCH]

const (
	ioURingSetup = 425
	// x32Calls is where the numbers of x86's third ABI begin.
	x32Calls          = 0x40000000
	socketcallConnect = 3
)

// Install puts the filter on the calling thread, which must be locked, and on
// all that it starts. It returns the listener to give to Supervise. With
// answersNames, the calls that read a name server's reply are watched too.
func Install(answersNames bool) (*os.File, error) {
	if !supported {
		return nil, errors.New("it is not supported on " + runtime.GOARCH)
	}
	code, err := bpf.Assemble(filter(answersNames))
	if err != nil {
		return nil, err
	}
	program := &unix.SockFprog{Len: uint16(len(code)), Filter: (*unix.SockFilter)(unsafe.Pointer(&code[0]))}
	listener, err := install(program)
	if errors.Is(err, unix.EACCES) {
		// This is the price for all but root: setuid programs gain nothing.
		if err = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err == nil {
			listener, err = install(program)
		}
	}
	switch {
	case errors.Is(err, unix.EBUSY):
		return nil, errors.New("another program supervises this one already")
	case err != nil:
		return nil, fmt.Errorf("the kernel refused the filter: %w", err)
	}
	return os.NewFile(listener, "seccomp"), nil
}

func install(program *unix.SockFprog) (uintptr, error) {
	// Without WAIT_KILLABLE_RECV, from Linux 5.19, a signal restarts a call that we are carrying out.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
		flags|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, uintptr(unsafe.Pointer(program)))
	if errno == unix.EINVAL {
		listener, _, errno = unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(program)))
	}
	if errno != 0 {
		return 0, errno
	}
	return listener, nil
}

// A block is a piece of filter. One that is given to when ends in a verdict.
type block []bpf.Instruction

var (
	loadNumber = block{bpf.LoadAbsolute{Off: 0, Size: 4}}
	loadArch   = block{bpf.LoadAbsolute{Off: 4, Size: 4}}
	allow      = block{bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}}
	notify     = block{bpf.RetConstant{Val: unix.SECCOMP_RET_USER_NOTIF}}
)

func filter(answersNames bool) block {
	// Requests in a ring pass no filter. Its users fall back to ordinary calls.
	noRing := is(ioURingSetup, fail(unix.ENOSYS))
	var receiving block
	if answersNames {
		receiving = join(is(native.recvfrom, notifyUnlessNull(4)), is(native.recvmsg, notify))
	}
	return join(loadArch,
		is(native.arch, loadNumber, noRing,
			is(native.connect, notify),
			is(native.sendto, noFastOpen(3), notifyUnlessNull(4)),
			is(native.sendmsg, noFastOpen(2), notify),
			is(native.sendmmsg, noFastOpen(3), notify),
			receiving,
			when(bpf.JumpGreaterOrEqual, x32Calls, fail(unix.ENOSYS)),
			allow),
		is(native.arch32, loadNumber, noRing,
			is(native.connect32, notify),
			is(native.socketcall32, loadArgument(0, 0), is(socketcallConnect, notify), allow),
			allow),
		fail(unix.ENOSYS))
}

// noFastOpen answers a send that would connect as a kernel does that has TCP
// Fast Open turned off.
func noFastOpen(flagsArgument uint32) block {
	return join(loadArgument(flagsArgument, 0), when(bpf.JumpBitsSet, unix.MSG_FASTOPEN, fail(unix.EOPNOTSUPP)))
}

func notifyUnlessNull(argument uint32) block {
	return join(loadArgument(argument, 0), is(0, loadArgument(argument, 1), is(0, allow), notify), notify)
}

// loadArgument loads the low (0) or high (1) half of an argument.
func loadArgument(index, half uint32) block {
	return block{bpf.LoadAbsolute{Off: 16 + 8*index + 4*half, Size: 4}}
}

func fail(errno unix.Errno) block {
	return block{bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(errno)}}
}

func is(value uint32, then ...block) block { return when(bpf.JumpEqual, value, then...) }

func when(test bpf.JumpTest, value uint32, then ...block) block {
	body := join(then...)
	return join(block{bpf.JumpIf{Cond: test, Val: value, SkipFalse: uint8(len(body))}}, body)
}

func join(blocks ...block) (all block) {
	for _, b := range blocks {
		all = append(all, b...)
	}
	return all
}
