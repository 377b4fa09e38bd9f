package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// harForms are the ways in which the same HAR reaches us.
var harForms = map[string]func(*testing.T, []byte) []byte{
	"BOM":  func(_ *testing.T, har []byte) []byte { return append([]byte("\ufeff"), har...) },
	"CRLF": func(_ *testing.T, har []byte) []byte { return bytes.ReplaceAll(har, []byte("\n"), []byte("\r\n")) },
	"UTF-16": func(t *testing.T, har []byte) []byte {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(har)
		check(t, err)
		return encoded
	},
	"gzip": func(t *testing.T, har []byte) []byte {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		_, err := w.Write(har)
		check(t, err)
		check(t, w.Close())
		return zipped.Bytes()
	},
	"minified, keys sorted, entries shuffled": func(t *testing.T, har []byte) []byte {
		var document struct {
			Log struct {
				Entries []map[string]json.RawMessage `json:"entries"`
				Creator json.RawMessage              `json:"creator"`
			} `json:"log"`
		}
		check(t, json.Unmarshal(har, &document))
		entries := document.Log.Entries
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		minified, err := json.Marshal(document)
		check(t, err)
		return minified
	},
	"header case": func(_ *testing.T, har []byte) []byte {
		return regexp.MustCompile(`(?i)"name": *"(retry-|x-|content-|user-|author|date)[^"]*"`).ReplaceAllFunc(har, func(field []byte) []byte {
			return append([]byte(`"name"`), bytes.ToUpper(field[len(`"name"`):])...)
		})
	},
	"time zone": func(t *testing.T, har []byte) []byte {
		started := regexp.MustCompile(`"startedDateTime": *"([^"]+)"`)
		return started.ReplaceAllFunc(har, func(field []byte) []byte {
			at, err := time.Parse(time.RFC3339, string(started.FindSubmatch(field)[1]))
			check(t, err)
			return []byte(`"startedDateTime":"` + at.In(time.FixedZone("", -(9*60+30)*60)).Format(time.RFC3339Nano) + `"`)
		})
	},
}

func TestHARGivesTheSameVerdictInEveryForm(t *testing.T) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		if !strings.HasSuffix(c.Capture, ".har") {
			return
		}
		want := lint(t, nil, c.path())
		for name, convert := range harForms {
			got := lint(t, convert(t, readFile(t, c.path())), "-")
			if !slices.Equal(got.Findings, want.Findings) || got.Summary != want.Summary || got.code != want.code {
				t.Errorf("%s:\ngot  %+v\nwant %+v", name, got, want)
			}
		}
	})
}

func TestHARFromANewerVersionIsNotCalledClean(t *testing.T) {
	newer := regexp.MustCompile(`"version": *1\b`).ReplaceAll(readFile(t, "testdata/saved/version-1.har"), []byte(`"version":99`))
	if stdout, _, code := run(newer, "analyze", "-"); code != 3 || !bytes.Contains(stdout, []byte("saved by a newer retrylint")) {
		t.Errorf("exit code %d\n%s", code, stdout)
	}
}
