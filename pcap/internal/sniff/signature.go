package sniff

import (
	"bytes"
	"encoding/binary"
)

func isSOCKS(data []byte) bool {
	const connect = 1
	return len(data) >= 3 && (data[0] == 5 && len(data) == 2+int(data[1]) || data[0] == 4 && data[1] == connect)
}

// opensOpenVPN recognises the first message of OpenVPN over TCP: its length,
// and then a client's hard reset with key 0.
func opensOpenVPN(data []byte) bool {
	const shortest, hardResetV2, hardResetV3 = 16, 7 << 3, 10 << 3
	return len(data) >= shortest && int(binary.BigEndian.Uint16(data)) == len(data)-2 && (data[2] == hardResetV2 || data[2] == hardResetV3)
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
