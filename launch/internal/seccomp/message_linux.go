package seccomp

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// The layout of struct mmsghdr, which begins with a msghdr, on 64 bits.
const (
	nameLengthField    = 8
	vectorField        = 16
	vectorCountField   = 24
	controlLengthField = 40
	flagsField         = 48
	sentLengthField    = 56
	sizeofMsghdr       = 56
	sizeofMmsghdr      = 64
	sizeofIovec        = 16
)

// maxVector is the kernel's limit on the messages of a call, and on the spans of a message.
const maxVector = 1024

const maxDatagram = 1<<16 - 1

// A span is a piece of the caller's memory.
type span struct{ address, size uint64 }

// A message is a datagram as it lies in the caller's memory.
type message struct {
	to   netip.AddrPort
	name span
	// data is its one buffer, or else vector is the list of its buffers.
	data, vector span
}

func decodeHeader(raw []byte) message {
	field := func(offset int) uint64 { return binary.LittleEndian.Uint64(raw[offset:]) }
	return message{
		name:   span{field(0), uint64(uint32(field(nameLengthField)))},
		vector: span{field(vectorField), min(field(vectorCountField), maxVector) * sizeofIovec},
	}
}

// readMessages describes what a call of sendto, sendmsg or sendmmsg sends.
func (c *call) readMessages() (messages []message, err error) {
	count := 1
	switch c.number {
	case native.sendto:
		messages, count = []message{{name: span{c.args[4], c.args[5]}, data: span{c.args[1], c.args[2]}}}, 0
	case native.sendmmsg:
		count = int(min(uint32(c.args[2]), maxVector))
	}
	for i := range count {
		header, err := c.read(c.args[1]+uint64(i)*sizeofMmsghdr, sizeofMsghdr)
		if err != nil {
			return nil, err
		}
		messages = append(messages, decodeHeader(header))
	}
	for i, m := range messages {
		if messages[i].to, err = c.readAddress(m.name.address, m.name.size); err != nil {
			return nil, err
		}
	}
	return messages, nil
}

func (c *call) buffersOf(m message) ([]span, error) {
	vector, err := c.read(m.vector.address, int(m.vector.size))
	buffers := []span{m.data}
	for ; len(vector) > 0; vector = vector[sizeofIovec:] {
		buffers = append(buffers, span{binary.LittleEndian.Uint64(vector), binary.LittleEndian.Uint64(vector[8:])})
	}
	return buffers, err
}

func (c *call) readData(m message) (data []byte, err error) {
	buffers, err := c.buffersOf(m)
	if err != nil {
		return nil, err
	}
	for _, buffer := range buffers {
		if buffer.size > uint64(maxDatagram-len(data)) {
			return nil, unix.EMSGSIZE
		}
		piece, err := c.read(buffer.address, int(buffer.size))
		if err != nil {
			return nil, err
		}
		data = append(data, piece...)
	}
	return data, nil
}

// writeData returns how much of the data fitted.
func (c *call) writeData(m message, data []byte) (written int, err error) {
	buffers, err := c.buffersOf(m)
	for i := 0; i < len(buffers) && err == nil; i++ {
		size := int(min(buffers[i].size, uint64(len(data)-written)))
		err = c.write(buffers[i].address, data[written:written+size])
		written += size
	}
	return written, err
}
