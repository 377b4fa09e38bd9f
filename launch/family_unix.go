//go:build unix

package launch

import (
	"crypto/rand"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
)

// A markedFamily is known by descent, by its process group, and by a variable
// that orphans inherit. One that sheds all three is lost to us.
type markedFamily struct {
	cmd   *exec.Cmd
	mark  string
	ended atomic.Bool
}

func startMarkedFamily(cmd *exec.Cmd, interceptor *Interceptor, noSeccomp error) (int, family, error) {
	f := &markedFamily{cmd: cmd, mark: "RETRYLINT_RUN=" + rand.Text()}
	if err := interceptor.prepare(cmd, noSeccomp); err != nil {
		return 0, nil, err
	}
	cmd.Env = append(cmd.Env, f.mark)
	if err := cmd.Start(); err != nil {
		return 0, nil, err
	}
	return cmd.Process.Pid, f, nil
}

func (f *markedFamily) wait() string {
	defer f.ended.Store(true)
	return awaitChild(f.cmd)
}

func (f *markedFamily) members() (members []int) {
	command := f.cmd.Process.Pid
	if !f.ended.Load() {
		members = append(members, command)
	}
	// The "e" adds each environment to its command.
	table, _ := exec.Command("ps", "axeww", "-o", "pid=,ppid=,pgid=,state=,command=").Output()
	children := map[int][]int{}
	for line := range strings.Lines(string(table)) {
		var pid, parent, group int
		var state string
		if _, err := fmt.Sscan(line, &pid, &parent, &group, &state); err != nil || state[0] == 'Z' || pid == command {
			continue
		}
		if group == command || strings.Contains(line, f.mark) {
			members = append(members, pid)
		} else {
			children[parent] = append(children[parent], pid)
		}
	}
	for i := 0; i < len(members); i++ {
		members = slices.Concat(members, children[members[i]])
	}
	return members
}

func (f *markedFamily) close() {
	for _, pid := range append(f.members(), -f.cmd.Process.Pid) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}
