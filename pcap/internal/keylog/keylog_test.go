package keylog

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"retrylint/timeline"
)

var secret = bytes.Repeat([]byte{0xab}, longSecret)

func line(id byte) string { return fmt.Sprintf("CLIENT_TRAFFIC_SECRET_0 %x %x", Random{id}, secret) }

func has(log *Log, id byte) bool { return bytes.Equal(log.Secret(ClientTraffic, Random{id}), secret) }

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFormsOfText(t *testing.T) {
	windows := line(1) + "\r\n" + line(2) + "\r\n"
	for name, text := range map[string]string{
		"CRLF": windows, "BOM": "\ufeff" + windows, "upper case": strings.ToUpper(windows),
		"UTF-16LE": utf16(unicode.LittleEndian, windows), "UTF-16BE": utf16(unicode.BigEndian, windows),
		"CR and no last ending": line(1) + "\r" + line(2),
		"noise":                 "# comment\n\nRSA 00 11\n" + line(1) + "\n" + strings.Repeat("\xff", 5000) + "\n " + line(2) + "\t\n",
	} {
		path := filepath.Join(t.TempDir(), "keys")
		write(t, path, text)
		if log, err := Open(path); err != nil || !has(log, 1) || !has(log, 2) || has(log, 3) {
			t.Errorf("%s was misread (%v)", name, err)
		}
	}
}

func TestFileThatGrowsByteByByte(t *testing.T) {
	for _, text := range []string{line(1) + "\n", utf16(unicode.LittleEndian, line(1)+"\r\n")} {
		path := filepath.Join(t.TempDir(), "keys")
		if _, err := Open(path); err == nil {
			t.Error("Open accepts a missing file")
		}
		log, err := Follow(path)
		if err != nil {
			t.Fatal(err)
		}
		for size := range len(text) + 1 {
			write(t, path, text[:size])
			log.Poll()
		}
		if !has(log, 1) || !log.Refresh() || log.Refresh() {
			t.Error("the secret was not reported exactly once")
		}
	}
}

func TestFileThatIsWrittenAnew(t *testing.T) {
	path := filepath.Join(t.TempDir(), "keys")
	write(t, path, "# the key log of an earlier run\n")
	log, _ := Open(path)
	write(t, path, line(1)+"\n")
	if !log.Refresh() || !has(log, 1) {
		t.Error("the new file was not read from its start")
	}
}

func TestForksGrowApart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "keys")
	write(t, path, line(1)+"\n")
	log, _ := Open(path)
	first, second := log.Fork(), log.Fork()
	first.Add([]byte(line(2)))
	write(t, path, line(1)+"\n"+line(3))
	second.Poll()
	if !has(first, 1) || !has(first, 2) || has(first, 3) || has(second, 2) || !has(second, 3) || has(log, 2) || has(log, 3) {
		t.Error("a secret is missing, or reached another log")
	}
}

func TestGrowthIsBounded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "keys")
	write(t, path, line(1))
	log, _ := Open(path)
	for i := range 3 * generationSize {
		log.store(Master, Random{0, byte(i), byte(i >> 8), byte(i >> 16)}, secret)
	}
	if kept := len(log.older) + len(log.recent); kept > 2*generationSize || !has(log, 1) {
		t.Errorf("kept %d later secrets; kept the first: %v", kept, has(log, 1))
	}
}

func TestWhyMissing(t *testing.T) {
	log := New()
	expect := func(id byte, kind timeline.NoteKind, detail string) {
		t.Helper()
		if gotKind, got := log.WhyMissing(Random{id}); gotKind != kind || !strings.Contains(got, detail) {
			t.Errorf("got %s %q, want %s %q", gotKind, got, kind, detail)
		}
	}
	expect(1, timeline.NoKeys, "")
	log.Add([]byte("<html>"))
	expect(1, timeline.KeysNotInLog, "not a TLS key log")
	log.Add([]byte(line(1)))
	expect(1, timeline.KeysNotInLog, "only some")
}

func FuzzAdd(f *testing.F) {
	f.Add([]byte(line(1)))
	f.Add([]byte(utf16(unicode.BigEndian, line(1))))
	f.Fuzz(func(t *testing.T, text []byte) {
		log := New()
		log.Add(text)
		if size := len(log.Secret(ClientTraffic, Random{1})); size != 0 && size != shortSecret && size != longSecret {
			t.Errorf("a secret of %d bytes", size)
		}
	})
}
