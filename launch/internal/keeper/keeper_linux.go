package keeper

import (
	"encoding/gob"
	"errors"
	"net"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"retrylint/launch/internal/seccomp"
)

// title is the name under which this program is a keeper. Its one argument is
// the descriptor of the link to its owner.
const title = "retrylint-keeper"

// The owner and the keeper talk in this order:
//
//	owner:  a Filter
//	keeper: a byte; then, unless that is NoFilter, another with the listener, and a filterReport
//	owner:  a Job
//	keeper: a startReport, and later the command's wait status
type (
	filterReport struct{ Failure string }
	startReport  struct {
		Pid   int
		Errno syscall.Errno
	}
)

// A Filter says which of a command's calls are to be supervised.
type Filter uint8

// The filters.
const (
	NoFilter Filter = iota
	Connections
	ConnectionsAndNames
)

// A Job is a command to start.
type Job struct {
	Path, Dir string
	Args, Env []string
	// OwnGroup gives it a process group, and Filtered puts it under the filter.
	OwnGroup, Filtered bool
}

func init() {
	if len(os.Args) == 2 && os.Args[0] == title {
		keep(os.Args[1])
		// os.Exit would run the exit hooks of a race or coverage build.
		syscall.Exit(0)
	}
}

func keep(descriptor string) {
	number, _ := strconv.Atoi(descriptor)
	link, err := openLink(os.NewFile(uintptr(number), "link"))
	if err != nil || unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != nil {
		return
	}
	// The terminal's signals are for the command. Ignoring them would be inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGQUIT, syscall.SIGHUP, syscall.SIGTERM)

	var filter Filter
	var job Job
	if link.in.Decode(&filter) != nil {
		return
	}
	_, _ = link.Write([]byte{0})
	start := startCommand
	if filter != NoFilter {
		start = offerFilter(link, filter)
	}
	if link.in.Decode(&job) != nil {
		return
	}
	if !job.Filtered {
		start = startCommand
	}
	started := start(job)
	_ = link.out.Encode(started)
	// A pipe must see its end when the command's side does.
	_ = errors.Join(os.Stdin.Close(), os.Stdout.Close(), os.Stderr.Close())
	go func() {
		_, _ = link.Read(make([]byte, 1))
		killAll()
	}()
	reap(link.out, started.Pid)
}

// offerFilter returns the function that starts a command under the filter.
// Only one thread has it, so that the others can still send to the owner.
func offerFilter(link *link, filter Filter) func(Job) startReport {
	jobs, reports, installed := make(chan Job), make(chan startReport), make(chan error)
	var listener *os.File
	go func() {
		runtime.LockOSThread()
		var err error
		listener, err = seccomp.Install(filter == ConnectionsAndNames)
		if installed <- err; err == nil {
			seccomp.Try()
			reports <- startCommand(<-jobs)
		}
	}()
	var report filterReport
	var rights []byte
	if err := <-installed; err != nil {
		report.Failure = err.Error()
	} else {
		defer listener.Close()
		rights = unix.UnixRights(int(listener.Fd()))
	}
	_, _, _ = link.WriteMsgUnix([]byte{0}, rights, nil)
	_ = link.out.Encode(report)
	return func(job Job) startReport {
		jobs <- job
		return <-reports
	}
}

func startCommand(job Job) (report startReport) {
	pid, err := syscall.ForkExec(job.Path, job.Args, &syscall.ProcAttr{
		Dir: job.Dir, Env: job.Env, Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setpgid: job.OwnGroup},
	})
	report.Pid = pid
	report.Errno, _ = errors.AsType[syscall.Errno](err)
	return report
}

// reap returns when no descendant is left.
func reap(owner *gob.Encoder, command int) {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, unix.WALL, nil); {
		case errors.Is(err, syscall.ECHILD):
			return
		case pid == command:
			_ = owner.Encode(status)
		}
	}
}

// killAll goes on until reap ends the program, since a process may fork as it is killed.
func killAll() {
	for range 200 {
		for _, pid := range descendants(os.Getpid()) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		time.Sleep(10 * time.Millisecond)
	}
	// What is left runs as another user, or is stuck in the kernel.
	syscall.Exit(0)
}

// A link joins a keeper and its owner.
type link struct {
	*net.UnixConn
	in  *gob.Decoder
	out *gob.Encoder
}

func openLink(file *os.File) (*link, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return &link{conn.(*net.UnixConn), gob.NewDecoder(conn), gob.NewEncoder(conn)}, nil
}
