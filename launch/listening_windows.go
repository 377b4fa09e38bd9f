package launch

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// listeningPorts knows a listener by its lack of a peer, since netstat names
// states in the user's language.
func listeningPorts(pids []int) (ports []uint16) {
	table, _ := exec.Command("netstat", "-ano").Output()
	for line := range strings.Lines(string(table)) {
		row := strings.Fields(line)
		if len(row) < 5 || row[0] != "TCP" || !strings.HasSuffix(row[2], ":0") {
			continue
		}
		if pid, _ := strconv.Atoi(row[len(row)-1]); slices.Contains(pids, pid) {
			ports = appendPort(ports, row[1], 10)
		}
	}
	return ports
}
