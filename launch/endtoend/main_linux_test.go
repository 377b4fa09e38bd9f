package endtoend

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"retrylint/internal/cli"
)

// stageVariable tells the copies of this program apart: the first makes the
// namespace, the second furnishes it, and the third runs the tests.
const stageVariable, scratchVariable = "ENDTOEND_STAGE", "ENDTOEND_SCRATCH"

// remote is the address of our own server, which is not a loopback one.
const remote = "192.0.2.10"

const hostsFile = "127.0.0.1 localhost\n" + remote + " api.example.com other.example.com\n"

var scratch = os.Getenv(scratchVariable)

func TestMain(m *testing.M) {
	var err error
	switch name, stage := filepath.Base(os.Args[0]), os.Getenv(stageVariable); {
	case name == "retrylint":
		os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	case name == "without-syscall":
		err = execWithout(os.Args[1], os.Args[2:])
	case stage == "":
		os.Exit(enterNamespace())
	case stage == "furnish":
		err = furnish()
	default:
		if err = startOrigin(); err == nil {
			os.Exit(m.Run())
		}
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

func enterNamespace() int {
	dir, err := os.MkdirTemp("", "endtoend")
	defer os.RemoveAll(dir)
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), stageVariable+"=furnish", scratchVariable+"="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWNS}
	if uid, gid := os.Getuid(), os.Getgid(); uid != 0 {
		attributes := cmd.SysProcAttr
		attributes.Cloneflags |= unix.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attributes.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN}
	}
	if err == nil {
		err = cmd.Run()
	}
	if exit, ran := errors.AsType[*exec.ExitError](err); err == nil || ran && exit.ExitCode() != noNamespace {
		return cmd.ProcessState.ExitCode()
	}
	fmt.Println("these tests need a network namespace:", err)
	if os.Getenv("CI") != "" {
		return 1
	}
	return 0
}

// noNamespace is the exit code of a copy that may not furnish its namespace, as on Ubuntu.
const noNamespace = 77

func furnish() error {
	hosts := filepath.Join(scratch, "hosts")
	err := errors.Join(os.WriteFile(hosts, []byte(hostsFile), 0o644), unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""))
	if err == nil {
		err = errors.Join(raiseLoopback(), unix.Mount(hosts, "/etc/hosts", "", unix.MS_BIND, ""),
			os.WriteFile("/proc/sys/net/ipv4/ip_unprivileged_port_start", []byte("0"), 0))
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(noNamespace)
	}
	self, err := os.ReadFile("/proc/self/exe")
	program := filepath.Join(scratch, "retrylint")
	err = errors.Join(err, os.Chmod(scratch, 0o755), os.WriteFile(program, self, 0o755),
		os.Link(program, filepath.Join(scratch, "without-syscall")), os.Setenv(stageVariable, "test"))
	if err != nil {
		return err
	}
	runtime.LockOSThread()
	_ = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
	return syscall.Exec("/proc/self/exe", os.Args, os.Environ())
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	up, _ := unix.NewIfreq("lo")
	up.SetUint16(unix.IFF_UP)
	alias, _ := unix.NewIfreq("lo:1")
	_ = alias.SetInet4Addr(netip.MustParseAddr(remote).AsSlice())
	return errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, up), unix.IoctlIfreq(socket, unix.SIOCSIFADDR, alias))
}

// execWithout runs a command with one system call forbidden, as a container's profile does.
func execWithout(call string, args []string) error {
	number, _ := strconv.Atoi(call)
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: uint32(number), Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	runtime.LockOSThread()
	_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(program))); errno != 0 {
		return errno
	}
	return syscall.Exec(args[0], args, os.Environ())
}
