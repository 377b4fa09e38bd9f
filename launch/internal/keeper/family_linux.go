package keeper

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
)

func descendants(root int) []int {
	children := childrenByParent()
	family := []int{root}
	for i := 0; i < len(family); i++ {
		parent := family[i]
		family = append(family, children[parent]...)
		delete(children, parent)
	}
	return family[1:]
}

// childrenByParent reads the process table from /proc, since containers often
// have no ps.
func childrenByParent() map[int][]int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line is "pid (name) state parent ...", and a name may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		var state string
		var parent int
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	return children
}
