package launch

import (
	"errors"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// maxMembers is how many processes of a job are listed. All are ended.
const maxMembers = 1024

// A jobFamily is a job object, which the command's children join.
type jobFamily struct {
	cmd *exec.Cmd
	job windows.Handle
}

func startFamily(cmd *exec.Cmd, interceptor *Interceptor) (int, family, error) {
	if err := interceptor.prepare(cmd, errors.New("it needs Linux")); err != nil {
		return 0, nil, err
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, nil, err
	}
	// The job so ends with us too, however we end.
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = windows.CloseHandle(job)
		return 0, nil, err
	}
	// This fails only for a command that has ended already.
	_ = cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	return cmd.Process.Pid, &jobFamily{cmd, job}, nil
}

func (f *jobFamily) wait() string { return awaitChild(f.cmd) }

func (f *jobFamily) members() (members []int) {
	var list struct {
		assigned, listed uint32
		pids             [maxMembers]uintptr
	}
	_ = windows.QueryInformationJobObject(f.job, windows.JobObjectBasicProcessIdList, uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
	for _, pid := range list.pids[:list.listed] {
		members = append(members, int(pid))
	}
	return members
}

func (f *jobFamily) close() {
	_ = windows.TerminateJobObject(f.job, 1)
	_ = windows.CloseHandle(f.job)
	_ = f.cmd.Process.Kill()
}
