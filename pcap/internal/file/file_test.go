package file

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

func records(data []byte) (lines []string, err error) {
	var parser Parser
	for {
		var r Record
		size, err := parser.Next(data, &r)
		if size == 0 || err != nil {
			return lines, err
		}
		switch data = data[size:]; r.Kind {
		case Packet:
			lines = append(lines, fmt.Sprintf("%s link=%d time=%d short=%v", r.Data, r.Link, r.Time, r.Short))
		case Secrets:
			lines = append(lines, "secrets "+string(r.Data))
		case Event:
			lines = append(lines, "event")
		case Other:
		}
	}
}

func bigEndian(fields ...any) (data []byte) {
	for _, field := range fields {
		data, _ = binary.Append(data, binary.BigEndian, field)
	}
	return data
}

func block(blockType uint32, fields ...any) []byte {
	body := bigEndian(fields...)
	length := uint32(len(body) + minBlock)
	return bigEndian(blockType, length, body, length)
}

var section = block(sectionBlock, uint32(byteOrderMagic), [2]uint16{1, 0}, int64(-1))

func written(tb testing.TB) (classic, nextGeneration []byte) {
	tb.Helper()
	info := gopacket.CaptureInfo{Timestamp: time.Unix(1, 5), CaptureLength: 3, Length: 9}
	var old, ng bytes.Buffer
	oldWriter := pcapgo.NewWriterNanos(&old)
	ngWriter, err := pcapgo.NewNgWriter(&ng, layers.LinkTypeLinuxSLL2)
	if err != nil {
		tb.Fatal(err)
	}
	for _, err := range []error{
		oldWriter.WriteFileHeader(3, layers.LinkTypeLinuxSLL2), oldWriter.WritePacket(info, []byte("abc")),
		ngWriter.WritePacket(info, []byte("abc")), ngWriter.Flush(),
	} {
		if err != nil {
			tb.Fatal(err)
		}
	}
	return old.Bytes(), ng.Bytes()
}

func TestRecords(t *testing.T) {
	classic, nextGeneration := written(t)
	const abc = "abc link=276 time=1000000005 short=true"
	for name, c := range map[string]struct {
		data []byte
		want []string
	}{
		"pcap":   {classic, []string{abc}},
		"pcapng": {nextGeneration, []string{abc}},
		"big-endian pcap": {
			bigEndian(uint32(microsecondMagic), [2]uint16{2, 4}, [4]uint32{0, 0, 99, 1}, [4]uint32{2, 7, 1, 1}, byte('x')),
			[]string{"x link=1 time=2000007000 short=false"},
		},
		"a second section, with its own byte order and clock": {slices.Concat(nextGeneration, section,
			block(interfaceBlock, [4]uint16{101}, [2]uint16{resolutionOption, 1}, [4]byte{0x82}, [2]uint16{offsetOption, 8}, int64(10)),
			block(secretsBlock, [2]uint32{tlsKeyLog, 3}, []byte("key\x00")), block(customBlock, uint32(1)),
			block(enhancedPacketBlock, [5]uint32{0, 0, 5, 4, 4}, []byte("data")),
		), []string{abc, "secrets key", "event", "data link=101 time=11250000000 short=false"}},
	} {
		if got, err := records(c.data); !Detect(c.data) || err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q and error %v", name, got, err)
		}
	}
}

func TestDamagedBlocks(t *testing.T) {
	for want, data := range map[string][]byte{
		"does not describe": block(enhancedPacketBlock, [5]uint32{}),
		"too short":         block(secretsBlock, [2]uint32{tlsKeyLog, 99}),
		"over the limit":    bigEndian([3]uint32{enhancedPacketBlock, 1 << 30}),
		"ends of a block":   bigEndian([3]uint32{99, 12, 16}),
		"time resolution":   block(interfaceBlock, [4]uint16{}, [2]uint16{resolutionOption, 1}, [4]byte{40}),
	} {
		if _, err := records(slices.Concat(section, data)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

func FuzzParser(f *testing.F) {
	classic, nextGeneration := written(f)
	f.Add(classic)
	f.Add(nextGeneration)
	f.Fuzz(func(t *testing.T, data []byte) {
		all, _ := records(data)
		if some, _ := records(data[:len(data)/2]); len(some) > len(all) || !slices.Equal(some, all[:len(some)]) {
			t.Errorf("half of the file gives %q, all of it %q", some, all)
		}
	})
}
