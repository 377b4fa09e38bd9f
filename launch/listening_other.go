//go:build unix && !linux

package launch

import (
	"os/exec"
	"strconv"
	"strings"
)

func listeningPorts(pids []int) (ports []uint16) {
	if len(pids) == 0 {
		return nil
	}
	args := []string{"-nP", "-a", "-iTCP", "-sTCP:LISTEN", "-Fn"}
	for _, pid := range pids {
		args = append(args, "-p", strconv.Itoa(pid))
	}
	fields, _ := exec.Command("lsof", args...).Output()
	for field := range strings.FieldsSeq(string(fields)) {
		if address, isAddress := strings.CutPrefix(field, "n"); isAddress {
			ports = appendPort(ports, address, 10)
		}
	}
	return ports
}
