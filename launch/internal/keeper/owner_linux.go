package keeper

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

var errGone = errors.New("the process that was to start it has gone")

// A Keeper is the owner's side of a running keeper.
type Keeper struct {
	link *link
	pid  int
	gone chan struct{}
	// ended has the command's failure, once there is a command.
	ended chan string
	// reading is held until the command's status has come over the link.
	reading sync.WaitGroup
}

// Open starts a keeper with the streams and attributes of a command.
// After any filter but NoFilter, call Listener first.
func Open(like *exec.Cmd, filter Filter) (*Keeper, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	files := append(inheritedFiles(), os.NewFile(uintptr(pair[1]), "link"))
	defer func() {
		for _, file := range files {
			_ = file.Close()
		}
	}()
	link, err := openLink(os.NewFile(uintptr(pair[0]), "link"))
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{title, strconv.Itoa(2 + len(files))}, ExtraFiles: files,
		Stdin: like.Stdin, Stdout: like.Stdout, Stderr: like.Stderr, SysProcAttr: like.SysProcAttr, WaitDelay: like.WaitDelay,
	}
	if err := cmd.Start(); err != nil {
		_ = link.Close()
		return nil, err
	}
	k := &Keeper{link: link, pid: cmd.Process.Pid, gone: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(k.gone)
	}()
	_ = link.out.Encode(filter) // A failure shows when the answer is read.
	if _, err := link.Read(make([]byte, 1)); err != nil {
		k.Close()
		return nil, errGone
	}
	return k, nil
}

// inheritedFiles are those from 3 up that we were given for the command, as
// make gives its job server. The link must come after them.
func inheritedFiles() (files []*os.File) {
	for descriptor := uintptr(3); ; descriptor++ {
		if flags, err := unix.FcntlInt(descriptor, unix.F_GETFD, 0); err != nil || flags&unix.FD_CLOEXEC != 0 {
			return files
		}
		duplicate, err := unix.FcntlInt(descriptor, unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return files
		}
		files = append(files, os.NewFile(uintptr(duplicate), "inherited"))
	}
}

// Listener returns the descriptor for seccomp.Supervise, or why there is none.
func (k *Keeper) Listener() (int, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := k.link.ReadMsgUnix(make([]byte, 1), control)
	var report filterReport
	if err != nil || k.link.in.Decode(&report) != nil {
		return 0, errGone
	}
	if report.Failure != "" {
		return 0, errors.New(report.Failure)
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:size]); len(messages) == 1 {
		if descriptors, _ := unix.ParseUnixRights(&messages[0]); len(descriptors) == 1 {
			return descriptors[0], nil
		}
	}
	return 0, errors.New("its listener did not arrive")
}

// Start starts the command, and returns its process id.
func (k *Keeper) Start(job Job) (int, error) {
	var report startReport
	if k.link.out.Encode(job) != nil || k.link.in.Decode(&report) != nil {
		return 0, errGone
	}
	if report.Errno != 0 {
		return 0, report.Errno
	}
	k.ended = make(chan string, 1)
	k.reading.Go(func() { k.ended <- k.readFailure() })
	return report.Pid, nil
}

// Wait says how the command failed, in the words of os.ProcessState, or
// returns "" after a success. Call it once.
func (k *Keeper) Wait() string { return <-k.ended }

func (k *Keeper) readFailure() string {
	var status syscall.WaitStatus
	switch err := k.link.in.Decode(&status); {
	case err != nil:
		return "the process that watched it was killed"
	case status.Signaled():
		return "signal: " + status.Signal().String()
	case status.ExitStatus() != 0:
		return fmt.Sprint("exit status ", status.ExitStatus())
	}
	return ""
}

// Gone is closed when the command and all that it started have ended, and
// their output has been copied.
func (k *Keeper) Gone() <-chan struct{} { return k.gone }

// Family returns the processes that are left of the command and all that it started.
func (k *Keeper) Family() []int {
	select {
	case <-k.gone:
		return nil
	default:
		return descendants(k.pid)
	}
}

// Close kills whatever is left, and waits for the keeper.
func (k *Keeper) Close() {
	_ = k.link.CloseWrite()
	<-k.gone
	k.reading.Wait()
	_ = k.link.Close()
}
