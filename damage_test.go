package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"retrylint/internal/testenv"
)

// A packetFile is a little-endian pcap file, record by record.
type packetFile struct {
	header  []byte
	records [][]byte
}

const busyDirectory = "testdata/busy"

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
	eachPacketFileIn(t, corpusDirectory, test)
}

func eachPacketFileIn(t *testing.T, directory string, test func(*testing.T, corpusCase, packetFile, verdict)) {
	for _, c := range casesIn(t, directory) {
		name, zipped := strings.CutSuffix(c.Capture, ".gz")
		if !strings.HasSuffix(name, ".pcap") {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			data := readFile(t, c.path())
			if zipped {
				unzipped, err := gzip.NewReader(bytes.NewReader(data))
				check(t, err)
				data, err = io.ReadAll(unzipped)
				check(t, err)
			}
			test(t, c, splitPackets(data), lint(t, nil, c.command(c.path())...))
		})
	}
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

func TestPacketLossInventsNoFinding(t *testing.T) {
	seeds := uint64(3)
	if testenv.IsLong() {
		seeds = 15
	}
	for _, directory := range []string{corpusDirectory, busyDirectory} {
		eachPacketFileIn(t, directory, func(t *testing.T, c corpusCase, file packetFile, whole verdict) {
			for seed := range seeds {
				random := rand.New(rand.NewPCG(seed, 1))
				loss := []float64{0.01, 0.05, 0.3}[seed%3]
				got := lint(t, file.edit(func(record []byte) [][]byte {
					if random.Float64() < loss {
						return nil
					}
					return [][]byte{record}
				}), c.command("-")...)
				for _, f := range got.Findings {
					if !slices.Contains(rulesOf(whole), f.Rule) && !slices.Contains(c.May, f.Rule) {
						t.Errorf("seed %d, loss %v: %+v", seed, loss, f)
					}
				}
				if got.code == 2 {
					t.Errorf("seed %d, loss %v: exit code 2", seed, loss)
				}
			}
		})
	}
}

func TestCuttingACorrectCaptureAddsNoError(t *testing.T) {
	eachPacketFileIn(t, busyDirectory, func(t *testing.T, _ corpusCase, file packetFile, whole verdict) {
		const cuts = 16
		for cut := 1; cut < cuts && !whole.hasError(); cut++ {
			records := file.records[:len(file.records)*cut/cuts]
			if got := lint(t, slices.Concat(file.header, slices.Concat(records...)), "-"); got.hasError() {
				t.Errorf("cut after packet %d: %+v", len(records), got.Findings)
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
