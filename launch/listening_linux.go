package launch

import (
	"os"
	"strconv"
	"strings"
)

// listeningPorts matches the processes' sockets with the kernel's TCP tables.
func listeningPorts(pids []int) (ports []uint16) {
	open := map[string]bool{}
	for _, pid := range pids {
		dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			target, _ := os.Readlink(dir + entry.Name())
			open[target] = true
		}
	}
	const addressColumn, stateColumn, inodeColumn, listenState = 1, 3, 9, "0A"
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(path)
		for line := range strings.Lines(string(table)) {
			row := strings.Fields(line)
			if len(row) > inodeColumn && row[stateColumn] == listenState && open["socket:["+row[inodeColumn]+"]"] {
				ports = appendPort(ports, row[addressColumn], 16)
			}
		}
	}
	return ports
}
