package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func folderOf(t *testing.T, files map[string][]byte) string {
	directory := t.TempDir()
	for name, content := range files {
		check(t, os.WriteFile(filepath.Join(directory, name), content, 0o600))
	}
	return directory
}

func (f packetFile) piece(from, to int) []byte {
	return slices.Concat(f.header, slices.Concat(f.records[from:to]...))
}

func TestPiecesOfACaptureGiveItsVerdict(t *testing.T) {
	eachPacketFile(t, func(t *testing.T, c corpusCase, file packetFile, whole verdict) {
		n := len(file.records)
		// A ring of files has wrapped, so the names sort against the order of time.
		directory := folderOf(t, map[string][]byte{"c.pcap2": file.piece(0, n/3), "c.pcap0": file.piece(n/3, n/2), "c.pcap1": file.piece(n/2, n)})
		if got := lint(t, nil, c.command(directory)...); !slices.Equal(got.Findings, whole.Findings) || got.Summary != whole.Summary {
			t.Errorf("got %+v, want %+v", got, whole)
		}
	})
}

func TestFilesArePiecesByNameOrByAConnection(t *testing.T) {
	file := splitPackets(readFile(t, filepath.Join(corpusDirectory, "bug-fresh-signature.pcap")))
	response := slices.IndexFunc(file.records, func(record []byte) bool { return bytes.Contains(record, []byte("HTTP/1.1 ")) })
	// Each request has a connection of its own, and the second begins with this SYN.
	const flagsAt, syn = recordHeaderSize + 14 + 20 + 13, 2
	between := response + slices.IndexFunc(file.records[response:], func(record []byte) bool { return record[flagsAt] == syn })
	for _, c := range []struct {
		first, second string
		cut           int
		joined        bool
	}{
		{"c.pcap", "c.pcap1", between, true},
		{"eth0-2026-03-01_12.00.58.pcap", "eth0-2026-03-01_12.01.00.pcap", between, true},
		{"c-1772366400.pcap", "c-1772366460.pcap", between, true},
		{"c_00001_20260301120000.pcapng", "c_00002_20260301120100.pcapng", between, true},
		{"b.pcap", "a.pcap", response, true},
		{"b.pcap", "a.pcap", between, false},
		{"test1.pcap", "test2.pcap", between, false},
		{"login-120000.pcap", "search-120001.pcap", between, false},
	} {
		directory := folderOf(t, map[string][]byte{c.first: file.piece(0, c.cut), c.second: file.piece(c.cut, len(file.records))})
		report, _, _ := run(nil, "analyze", directory)
		namesBoth := bytes.Contains(report, []byte("in "+c.first)) && bytes.Contains(report, []byte(c.second))
		if namesBoth != c.joined {
			t.Errorf("%+v:\n%s", c, report)
		}
	}
}

// politeHAR is a throttle and its retry after the wait.
func politeHAR(start time.Duration) []byte {
	entry := func(at time.Duration, status int) string {
		return fmt.Sprintf(`{"startedDateTime": %q, "time": 10, "request": {"method": "GET", "url": "https://api.test/a"},
			"response": {"status": %d, "headers": [{"name": "Retry-After", "value": "2"}]}}`,
			time.Unix(1_800_000_000, 0).Add(start+at).UTC().Format(time.RFC3339Nano), status)
	}
	return []byte(`{"log": {"entries": [` + entry(0, 429) + "," + strings.Replace(entry(2100*time.Millisecond, 200), "Retry-After", "Age", 1) + `]}}`)
}

func TestUnrelatedCapturesDoNotMix(t *testing.T) {
	files := map[string][]byte{}
	for i := range 12 {
		files[fmt.Sprint("test.har", i)] = politeHAR(time.Duration(i) * 150 * time.Millisecond)
	}
	directory := folderOf(t, files)
	saved, _, _ := run(nil, "timeline", "--format", "har", directory)
	for _, got := range []verdict{lint(t, nil, "--pedantic", directory), lint(t, saved, "--pedantic", "-")} {
		if len(got.Findings) > 0 || got.Summary.Exchanges != 24 || got.Summary.Status != "passed" {
			t.Errorf("got %+v", got)
		}
	}
}

func TestAFolderHasTheFindingsOfItsCaptures(t *testing.T) {
	var want []finding
	args := []string{corpusDirectory}
	for _, c := range corpus(t) {
		want, args = append(want, lint(t, nil, c.command(c.path())...).Findings...), c.command(args...)
	}
	got := lint(t, nil, args...).Findings
	byText := func(a, b finding) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }
	slices.SortFunc(got, byText)
	if slices.SortFunc(want, byText); !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
