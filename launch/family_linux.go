package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"retrylint/launch/internal/keeper"
	"retrylint/launch/internal/seccomp"
)

// A keptFamily lives under a keeper, which none of it can leave.
type keptFamily struct {
	keeper *keeper.Keeper
	// supervisor is nil unless the family is under seccomp.
	supervisor *seccomp.Supervisor
}

func startFamily(cmd *exec.Cmd, interceptor *Interceptor) (int, family, error) {
	filter, obstacle := chooseFilter(cmd, interceptor)
	k, err := keeper.Open(cmd, filter)
	if err != nil {
		return startMarkedFamily(cmd, interceptor, fmt.Errorf("retrylint cannot start a copy of itself: %w", err))
	}
	f := &keptFamily{keeper: k}
	if filter != keeper.NoFilter {
		obstacle = f.supervise(interceptor)
	}
	var pid int
	if err = interceptor.prepare(cmd, obstacle); err == nil {
		pid, err = k.Start(keeper.Job{Path: cmd.Path, Dir: cmd.Dir, Args: cmd.Args, Env: cmd.Environ(), OwnGroup: cmd.SysProcAttr != nil, Filtered: f.supervisor != nil})
	}
	if err != nil {
		f.close()
	}
	return pid, f, err
}

// chooseFilter also says why seccomp is not to be tried though it is wanted.
func chooseFilter(cmd *exec.Cmd, interceptor *Interceptor) (keeper.Filter, error) {
	switch {
	case !interceptor.wantsSeccomp():
		return keeper.NoFilter, nil
	case gainsPrivileges(cmd.Path):
		return keeper.NoFilter, errors.New("the command needs privileges that the filter would deny it")
	case interceptor.options.Offline:
		return keeper.ConnectionsAndNames, nil
	}
	return keeper.Connections, nil
}

// gainsPrivileges recognises sudo and its like, and snaps, which start through one such.
func gainsPrivileges(path string) bool {
	target, _ := filepath.EvalSymlinks(path)
	info, err := os.Stat(target)
	return err == nil && os.Geteuid() != 0 && (info.Mode()&os.ModeSetuid != 0 || target == "/usr/bin/snap")
}

func (f *keptFamily) supervise(interceptor *Interceptor) error {
	listener, err := f.keeper.Listener()
	if err == nil {
		f.supervisor, err = seccomp.Supervise(listener, &interceptor.router, interceptor.router.nameServerPort())
	}
	return err
}

func (f *keptFamily) wait() string {
	failure := f.keeper.Wait()
	select {
	case <-f.keeper.Gone():
	case <-time.After(outputDelay):
	}
	return failure
}

func (f *keptFamily) members() []int { return f.keeper.Family() }

// close keeps the supervisor to the last, so that no process meets a filter that nobody answers.
func (f *keptFamily) close() {
	f.keeper.Close()
	if f.supervisor != nil {
		f.supervisor.Close()
	}
}
