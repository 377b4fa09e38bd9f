//go:build unix && !linux

package launch

import (
	"fmt"
	"os/exec"
	"strings"
)

// childrenByParent reads the process table from ps.
func childrenByParent() map[int][]int {
	children := map[int][]int{}
	table, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
	for line := range strings.Lines(string(table)) {
		var pid, parent int
		if _, err := fmt.Sscan(line, &pid, &parent); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	return children
}
