package launch

import (
	"slices"
	"strconv"
	"strings"
)

// Listening returns the TCP ports on which the command, or a process that it
// started, listens.
func (p *Process) Listening() []uint16 {
	return slices.Compact(slices.Sorted(slices.Values(listeningPorts(p.family.members()))))
}

// appendPort adds the port with which an address ends.
func appendPort(ports []uint16, address string, base int) []uint16 {
	port, err := strconv.ParseUint(address[strings.LastIndexByte(address, ':')+1:], base, 16)
	if err != nil {
		return ports
	}
	return append(ports, uint16(port))
}
