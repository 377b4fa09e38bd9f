package seccomp

import (
	"bytes"
	"encoding/binary"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A notification is the kernel's struct seccomp_notif.
type notification struct {
	id           uint64
	thread, _    uint32
	number, arch uint32
	_            uint64
	args         [6]uint64
}

// An answer is what a call returns, as in struct seccomp_notif_resp.
type answer struct {
	value        int64
	negatedErrno int32
	flags        uint32
}

// proceed lets the kernel carry out the call as it was made.
var proceed = answer{flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}

func outcome(value int, err error) answer {
	if err == nil {
		return answer{value: int64(value)}
	}
	errno, known := err.(unix.Errno) //nolint:errorlint // System calls return it bare.
	if !known {
		errno = unix.ENETUNREACH
	}
	return answer{negatedErrno: -int32(errno)}
}

// A call is a system call on a socket, whose thread waits for our answer.
type call struct {
	notification
	listener uintptr
}

func (c *call) ioctl(request uintptr, argument unsafe.Pointer) error {
	for {
		switch _, _, errno := unix.Syscall(unix.SYS_IOCTL, c.listener, request, uintptr(argument)); errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}

func (c *call) receive() error {
	return c.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c.notification))
}

func (c *call) send(a answer) {
	response := struct {
		id uint64
		answer
	}{c.id, a}
	_ = c.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response)) // The thread may have been killed.
}

// stillWaiting proves that the thread's id has not passed to another.
func (c *call) stillWaiting() error {
	return c.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id))
}

// descriptor is the socket's number in the calling process.
func (c *call) descriptor() int { return int(int32(c.args[0])) }

func (c *call) read(address uint64, size int) ([]byte, error) {
	data := make([]byte, size)
	return data, c.transfer(unix.ProcessVMReadv, address, data)
}

func (c *call) write(address uint64, data []byte) error {
	if err := c.stillWaiting(); err != nil {
		return err
	}
	return c.transfer(unix.ProcessVMWritev, address, data)
}

func (c *call) writeUint32(address uint64, value int) error {
	return c.write(address, binary.LittleEndian.AppendUint32(nil, uint32(value)))
}

func (c *call) transfer(move func(int, []unix.Iovec, []unix.RemoteIovec, uint) (int, error), address uint64, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	local := unix.Iovec{Base: &data[0]}
	local.SetLen(len(data))
	n, err := move(int(c.thread), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0)
	if err == nil && n < len(data) {
		return unix.EFAULT
	}
	return err
}

// proc returns the path of one of the thread's files in /proc.
func (c *call) proc(name string) string { return "/proc/" + strconv.Itoa(int(c.thread)) + "/" + name }

// procNumber reads a line such as "Tgid: 12" from one of those files.
func (c *call) procNumber(name, field string, base int) (int, error) {
	text, err := os.ReadFile(c.proc(name))
	if err != nil {
		return 0, err
	}
	_, rest, _ := bytes.Cut(text, []byte("\n"+field+":"))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	number, err := strconv.ParseInt(string(bytes.TrimSpace(line)), base, 0)
	return int(number), err
}

func (c *call) program() string {
	name, _ := os.ReadFile(c.proc("comm"))
	return strings.TrimSpace(string(name))
}
