package main

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A packetFile is a little-endian pcap file, record by record.
type packetFile struct {
	header  []byte
	records [][]byte
}

const fileHeaderSize, recordHeaderSize = 24, 16

func splitPackets(data []byte) packetFile {
	file := packetFile{header: data[:fileHeaderSize]}
	for rest := data[fileHeaderSize:]; len(rest) > 0; {
		size := recordHeaderSize + int(binary.LittleEndian.Uint32(rest[8:]))
		file.records, rest = append(file.records, rest[:size:size]), rest[size:]
	}
	return file
}

// edit returns the file with each record replaced by what change makes of it.
func (f packetFile) edit(change func(record []byte) [][]byte) []byte {
	data := slices.Clone(f.header)
	for _, record := range f.records {
		data = append(data, slices.Concat(change(slices.Clone(record))...)...)
	}
	return data
}

func eachPacketFile(t *testing.T, test func(*testing.T, corpusCase, packetFile, verdict)) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		if strings.HasSuffix(c.Capture, ".pcap") {
			test(t, c, splitPackets(readFile(t, c.path())), lint(t, nil, c.command(c.path())...))
		}
	})
}

func rulesOf(v verdict) (ids []string) {
	for _, f := range v.Findings {
		ids = append(ids, f.Rule)
	}
	return ids
}

func TestDuplicatedPacketsChangeNothing(t *testing.T) {
	eachPacketFile(t, func(t *testing.T, c corpusCase, file packetFile, whole verdict) {
		doubled := file.edit(func(record []byte) [][]byte { return [][]byte{record, record} })
		if got := lint(t, doubled, c.command("-")...); !slices.Equal(got.Findings, whole.Findings) || got.Summary != whole.Summary {
			t.Errorf("got %+v, want %+v", got, whole)
		}
	})
}

func TestShiftedClockChangesNothing(t *testing.T) {
	eachPacketFile(t, func(t *testing.T, c corpusCase, file packetFile, whole verdict) {
		for _, seconds := range []int32{-86400, 3607} {
			shifted := file.edit(func(record []byte) [][]byte {
				binary.LittleEndian.PutUint32(record, binary.LittleEndian.Uint32(record)+uint32(seconds))
				return [][]byte{record}
			})
			if got := lint(t, shifted, c.command("-")...); !slices.Equal(rulesOf(got), rulesOf(whole)) {
				t.Errorf("shifted by %d s: got %+v, want %+v", seconds, got.Findings, whole.Findings)
			}
		}
	})
}

func TestDamageInventsNoError(t *testing.T) {
	eachPacketFile(t, func(t *testing.T, c corpusCase, file packetFile, whole verdict) {
		if whole.hasError() {
			return
		}
		for seed := range uint64(30) {
			random := rand.New(rand.NewPCG(seed, 1))
			loss := []float64{0.03, 0.1, 0.3}[seed%3]
			lossy := file.edit(func(record []byte) [][]byte {
				if random.Float64() < loss {
					return nil
				}
				return [][]byte{record}
			})
			if got := lint(t, lossy, c.command("-")...); got.hasError() || got.code == 2 {
				t.Errorf("seed %d, loss %v: exit code %d, %+v", seed, loss, got.code, got.Findings)
			}
		}
	})
}

func TestClockThatStepsBackInventsNoError(t *testing.T) {
	eachPacketFile(t, func(t *testing.T, c corpusCase, file packetFile, whole verdict) {
		for step := 1; step < len(file.records) && !whole.hasError(); step += 3 {
			seen := 0
			stepped := file.edit(func(record []byte) [][]byte {
				if seen++; seen > step {
					binary.LittleEndian.PutUint32(record, binary.LittleEndian.Uint32(record)-300)
				}
				return [][]byte{record}
			})
			if got := lint(t, stepped, c.command("-")...); got.hasError() {
				t.Errorf("step after packet %d: %+v", step, got.Findings)
			}
		}
	})
}

func TestCutFileIsNeverCalledWhole(t *testing.T) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		data := readFile(t, c.path())
		random := rand.New(rand.NewPCG(uint64(len(data)), 1))
		for range 10 {
			size := random.IntN(len(data) - 10)
			got := lint(t, data[:size], c.command("-")...)
			if strings.HasSuffix(c.Capture, ".har") && got.code != 2 || got.Summary.Exchanges == 0 && got.code < 2 {
				t.Errorf("cut at %d: exit code %d", size, got.code)
			}
		}
	})
}
