package sniff

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// otherServices are the ports of common protocols other than HTTP: SSH, mail,
// DNS, file sharing, databases and message queues.
var otherServices = []uint16{22, 25, 53, 445, 1433, 2049, 3306, 5432, 5672, 6379, 9092, 11211, 27017}

func isOtherService(port uint16) bool { return slices.Contains(otherServices, port) }

func isSOCKS(data []byte) bool {
	const connect = 1
	return len(data) >= 3 && (data[0] == 5 && len(data) == 2+int(data[1]) || data[0] == 4 && data[1] == connect)
}

// skipProxyHeader passes over the PROXY protocol header that a load balancer
// puts before its client's bytes. It reports false if data ends inside one.
func skipProxyHeader(data []byte) (rest []byte, complete bool) {
	const binaryMagic, binaryFixedSize, maxText = "\r\n\r\n\x00\r\nQUIT\n", 16, 107
	switch {
	case bytes.HasPrefix(data, []byte("PROXY ")):
		_, rest, complete = bytes.Cut(data, []byte("\n"))
		return rest, complete || len(data) > maxText
	case bytes.HasPrefix(data, []byte(binaryMagic)) && len(data) >= binaryFixedSize:
		size := binaryFixedSize + int(binary.BigEndian.Uint16(data[binaryFixedSize-2:]))
		return data[min(size, len(data)):], size <= len(data)
	}
	return data, true
}
