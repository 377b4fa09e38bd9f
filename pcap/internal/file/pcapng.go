package file

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/gopacket/gopacket/layers"
)

const (
	sectionBlock        = 0x0a0d0d0a
	interfaceBlock      = 1
	obsoletePacketBlock = 2
	simplePacketBlock   = 3
	enhancedPacketBlock = 6
	journalBlock        = 9
	secretsBlock        = 10
	customBlock         = 0x00000bad
	localCustomBlock    = 0x40000bad

	byteOrderMagic = 0x1a2b3c4d
	tlsKeyLog      = 0x544c534b

	resolutionOption = 9
	offsetOption     = 14

	// minBlock is a block's type and its length, which is written at both ends.
	minBlock      = 12
	maxInterfaces = 1 << 16
)

var errShortBlock = errors.New("a block is too short for its contents")

func isSection(data []byte) bool {
	return len(data) >= 4 && binary.LittleEndian.Uint32(data) == sectionBlock
}

func (p *Parser) block(data []byte, record *Record) (int, error) {
	if isSection(data) {
		p.order.big = data[8] == byteOrderMagic>>24
		if p.order.uint32(data[8:]) != byteOrderMagic {
			return 0, errors.New("a section header has no byte-order mark")
		}
	}
	length := p.order.uint32(data[4:])
	if length < minBlock || length%4 != 0 || length > maxRecord {
		return 0, fmt.Errorf("a block claims a length of %d bytes, which is impossible or over the limit of %d MiB", length, maxRecord>>20)
	}
	size := int(length)
	if len(data) < size {
		return 0, nil
	}
	if p.order.uint32(data[size-4:]) != length {
		return 0, errors.New("the lengths at the two ends of a block differ")
	}
	return size, p.blockBody(p.order.uint32(data), data[8:size-4], record)
}

func (p *Parser) blockBody(blockType uint32, body []byte, record *Record) error {
	switch blockType {
	case enhancedPacketBlock, obsoletePacketBlock:
		return p.packet(blockType, body, record)
	case simplePacketBlock:
		*record = Record{Kind: Packet}
	case journalBlock, customBlock, localCustomBlock:
		*record = Record{Kind: Event}
	case sectionBlock:
		p.format, p.interfaces = nextGeneration, p.interfaces[:0]
	case interfaceBlock:
		return p.addInterface(body)
	case secretsBlock:
		return p.secrets(body, record)
	}
	return nil
}

func (p *Parser) packet(blockType uint32, body []byte, record *Record) error {
	const headerSize = 20
	if len(body) < headerSize {
		return errShortBlock
	}
	id := p.order.uint32(body)
	if blockType == obsoletePacketBlock {
		id = uint32(p.order.uint16(body))
	}
	if id >= uint32(len(p.interfaces)) {
		return fmt.Errorf("a packet names interface %d, which the file does not describe", id)
	}
	captured, original := p.order.uint32(body[12:]), p.order.uint32(body[16:])
	if captured > uint32(len(body)-headerSize) {
		return errShortBlock
	}
	from := &p.interfaces[id]
	ticks := uint64(p.order.uint32(body[4:]))<<32 | uint64(p.order.uint32(body[8:]))
	*record = Record{
		Kind: Packet, Data: body[headerSize:][:captured], Link: from.link, Interface: int(id),
		Time: from.instant(ticks), Short: captured < original,
	}
	return nil
}

func (p *Parser) addInterface(body []byte) error {
	if len(body) < 8 {
		return errShortBlock
	}
	if len(p.interfaces) == maxInterfaces {
		return fmt.Errorf("a section describes more than %d interfaces", maxInterfaces)
	}
	added := source{link: layers.LinkType(p.order.uint16(body)), ticksPerSecond: 1e6}
	for options := body[8:]; len(options) >= 4; {
		code, length := p.order.uint16(options), int(p.order.uint16(options[2:]))
		padded := (length + 3) &^ 3
		if padded > len(options)-4 {
			return errShortBlock
		}
		switch value := options[4:]; {
		case code == resolutionOption && length == 1:
			if added.ticksPerSecond = ticksPerSecond(value[0]); added.ticksPerSecond == 0 {
				return errors.New("an interface has an impossible time resolution")
			}
		case code == offsetOption && length == 8:
			added.offsetSeconds = int64(p.order.uint64(value))
		}
		options = options[4+padded:]
	}
	p.interfaces = append(p.interfaces, added)
	return nil
}

// ticksPerSecond returns 0 for a resolution too fine to count in 64 bits.
func ticksPerSecond(resolution byte) uint64 {
	const powerOfTwo, maxPowerOfTen = 0x80, 19
	switch {
	case resolution&powerOfTwo != 0:
		return 1 << (resolution &^ powerOfTwo)
	case resolution <= maxPowerOfTen:
		return uint64(math.Pow10(int(resolution)))
	}
	return 0
}

func (p *Parser) secrets(body []byte, record *Record) error {
	if len(body) < 8 || p.order.uint32(body[4:]) > uint32(len(body)-8) {
		return errShortBlock
	}
	if p.order.uint32(body) == tlsKeyLog {
		*record = Record{Kind: Secrets, Data: body[8:][:p.order.uint32(body[4:])]}
	}
	return nil
}
