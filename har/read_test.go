package har

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"encoding/json/v2"
	"golang.org/x/text/encoding/unicode"

	"retrylint/timeline"
)

// A collector is a sink, and a policy that treats all bodies alike.
type collector struct {
	plan      timeline.BodyPlan
	exchanges []*timeline.Exchange
	notes     []timeline.Note
}

func (c *collector) Exchange(e *timeline.Exchange)                   { c.exchanges = append(c.exchanges, e) }
func (c *collector) Note(note timeline.Note)                         { c.notes = append(c.notes, note) }
func (c *collector) RequestBody(*timeline.Request) timeline.BodyPlan { return c.plan }
func (c *collector) ResponseBody(*timeline.Request, *timeline.Response) timeline.BodyPlan {
	return c.plan
}

func collect(r io.Reader) (*collector, error) {
	c := &collector{plan: timeline.BodyPlan{Keep: 1 << 10, Digest: true}}
	return c, Read(r, Options{File: "test.har", Policy: c}, c)
}

func mustRead(t *testing.T, har string) *collector {
	t.Helper()
	c, err := collect(strings.NewReader(har))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

const plainEntry = `{"startedDateTime":"2026-01-01T00:00:00Z","request":{"method":"GET","url":"https://api.test/"},"response":{"status":200}}`

func logOf(entries ...string) string {
	return `{"log":{"entries":[` + strings.Join(entries, ",\n") + `]}}`
}

// with adds fields to plainEntry. Those of a repeated request or response are merged.
func with(fields string) string { return strings.TrimSuffix(plainEntry, "}") + "," + fields + "}" }

func readOne(t *testing.T, entry string) *timeline.Exchange {
	t.Helper()
	c := mustRead(t, logOf(entry))
	if len(c.exchanges) != 1 {
		t.Fatalf("got %d exchanges and the notes %+v", len(c.exchanges), c.notes)
	}
	return c.exchanges[0]
}

func corpus(t testing.TB) map[string][]byte {
	paths, _ := filepath.Glob("../testdata/corpus/*.har")
	if len(paths) == 0 {
		t.Fatal("the corpus has no HAR")
	}
	files := map[string][]byte{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(path)] = data
	}
	return files
}

// reorder minifies a HAR and shuffles the keys of every object.
func reorder(t *testing.T, har []byte) []byte {
	var tree any
	if err := json.Unmarshal(har, &tree); err != nil {
		t.Fatal(err)
	}
	shuffled, err := json.Marshal(tree)
	if err != nil {
		t.Fatal(err)
	}
	return shuffled
}

func TestOtherSpellingsReadAlike(t *testing.T) {
	read := func(name string, har []byte) []*timeline.Exchange {
		c, err := collect(bytes.NewReader(har))
		if err != nil || len(c.notes) > 0 || len(c.exchanges) == 0 {
			t.Fatalf("%s: %v, notes %+v", name, err, c.notes)
		}
		for _, e := range c.exchanges {
			e.Origin.Line = 0
		}
		return c.exchanges
	}
	for name, har := range corpus(t) {
		littleEndian, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(har)
		bigEndian, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(har)
		want := read(name, har)
		for spelling, variant := range map[string][]byte{
			"BOM":       append([]byte("\ufeff"), har...),
			"UTF-16LE":  littleEndian,
			"UTF-16BE":  bigEndian,
			"CRLF":      bytes.ReplaceAll(har, []byte("\n"), []byte("\r\n")),
			"reordered": reorder(t, har),
		} {
			if !reflect.DeepEqual(read(name, variant), want) {
				t.Errorf("%s reads differently as %s", name, spelling)
			}
		}
	}
}

func TestManyEntriesKeepTheirOrderAndLines(t *testing.T) {
	entries := make([]string, 20_000)
	for i := range entries {
		entries[i] = plainEntry
	}
	c := mustRead(t, logOf(entries...))
	if len(c.exchanges) != len(entries) {
		t.Fatalf("got %d exchanges", len(c.exchanges))
	}
	for i, e := range c.exchanges {
		if want := (timeline.Origin{File: "test.har", Line: i + 1}); e.Origin != want {
			t.Fatalf("got %+v, want %+v", e.Origin, want)
		}
	}
}

func TestOuterShapes(t *testing.T) {
	for har, want := range map[string]int{
		logOf():                               0,
		`{"log":{"entries":null}}`:            0,
		`{"entries":[` + plainEntry + `]}`:    1,
		logOf(plainEntry) + logOf(plainEntry): 2,
	} {
		if got := len(mustRead(t, har).exchanges); got != want {
			t.Errorf("%s: got %d exchanges, want %d", har, got, want)
		}
	}
}

func TestOtherFilesAreNotHAR(t *testing.T) {
	for _, input := range []string{"", "<html>", "PK\x03\x04", "[1]", "{}", `{"log":{}}`, `{"log":"text"}`, `{"constants":{},"events":[`, "{\\rtf1"} {
		if _, err := collect(strings.NewReader(input)); !errors.Is(err, ErrNotHAR) {
			t.Errorf("%q: got %v", input, err)
		}
	}
}

func TestCutFileKeepsWholeEntries(t *testing.T) {
	har := logOf(plainEntry, plainEntry)
	for size := len(`{"log":{`); size < len(har); size++ {
		c, err := collect(strings.NewReader(har[:size]))
		if !errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, ErrNotHAR) {
			t.Fatalf("cut at %d: got %v", size, err)
		}
		if want := strings.Count(har[:size], plainEntry); len(c.exchanges) != want || len(c.notes) > 0 {
			t.Fatalf("cut at %d: got %d exchanges and %d notes, want %d and none", size, len(c.exchanges), len(c.notes), want)
		}
	}
}

func TestDamageIsNamedWithoutQuotingIt(t *testing.T) {
	for har, want := range map[string]string{
		logOf(plainEntry, `{"a" SECRET}`): "line 2: invalid JSON: expected a colon",
		logOf(plainEntry) + "\n\nSECRET":  "line 3: other text follows the end of the HAR",
	} {
		c, err := collect(strings.NewReader(har))
		if err == nil || err.Error() != want || len(c.exchanges) != 1 {
			t.Errorf("got %d exchanges and %v, want 1 and %q", len(c.exchanges), err, want)
		}
	}
}

func TestReadErrorIsPassedOn(t *testing.T) {
	for _, before := range []string{"", logOf(plainEntry)} {
		_, err := collect(io.MultiReader(strings.NewReader(before), iotest.ErrReader(io.ErrClosedPipe)))
		if !errors.Is(err, io.ErrClosedPipe) || errors.Is(err, ErrNotHAR) {
			t.Errorf("after %q: got %v", before, err)
		}
	}
}

func TestOddEntriesBecomeNotes(t *testing.T) {
	for entry, want := range map[string]timeline.NoteKind{
		`null`:                                timeline.UnreadableEntry,
		`{"request":7}`:                       timeline.UnreadableEntry,
		with(`"request":{"url":"/relative"}`): timeline.UnreadableEntry,
		with(`"request":{"url":"https:///"}`): timeline.UnreadableEntry,
		with(`"request":{"method":"G\nET"}`):  timeline.UnreadableEntry,
		with(`"request":{"headers":{"a":"` + strings.Repeat("x", maxHeadBytes) + `"}}`): timeline.OverLimit,
	} {
		c := mustRead(t, logOf(entry, with(`"request":{"url":"data:,hello"}`), plainEntry))
		if len(c.exchanges) != 1 || len(c.notes) != 1 || c.notes[0].Kind != want || c.notes[0].Origin.Line != 1 {
			t.Errorf("%.200s: got %d exchanges and %+v, want 1 and %s", entry, len(c.exchanges), c.notes, want)
		}
	}
}

// FuzzRead checks that whatever is read has its times in order and can be written.
func FuzzRead(f *testing.F) {
	f.Add(logOf(plainEntry, with(`"timings":{"blocked":1,"connect":2,"ssl":1,"wait":3},"time":9,"_retrylint":{"a":1}`)))
	f.Add(logOf(with(`"request":{"headers":[{"name":"a","value":["b"]}],"postData":{"params":[{"name":"c","fileName":"d"}]}}`)))
	f.Add(logOf(with(`"response":{"content":{"text":"[\"YQ==\"]","encoding":"base64"},"_error":"reset"}`)))
	f.Add(logOf(with(`"_initiator":{"stack":{"callFrames":[{"url":"a","lineNumber":1}],"parent":{}}}`)))
	f.Fuzz(func(t *testing.T, har string) {
		c, _ := collect(strings.NewReader(har))
		w := NewWriter(io.Discard, "test")
		for _, e := range c.exchanges {
			if e.Issued > e.Sent || e.Received != 0 && e.Received < e.Sent || e.Finished < e.Received {
				t.Errorf("times out of order: %+v", e)
			}
			if err := w.Write(e); err != nil {
				t.Error(err)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for name, body := range map[string]string{"entries": "{}", "bodies": strings.Repeat(`{\"id\":\"8f21\",\"n\":12},`, 5000)} {
		b.Run(name, func(b *testing.B) {
			headers := `"headers":[` + strings.Repeat("\n          {\"name\": \"Accept\", \"value\": \"application/json\"},", 10) + `{}]`
			entry := with(`"request":{` + headers + `},"response":{` + headers + `,"content":{"text":"` + body + `"}}`)
			har := `{"log":{"creator":{},"entries":[` + strings.Repeat(entry+",", 10_000_000/len(entry)) + entry + `]}}`
			b.SetBytes(int64(len(har)))
			for b.Loop() {
				var c collector
				if err := Read(strings.NewReader(har), Options{Policy: &c}, &c); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
