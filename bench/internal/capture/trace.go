package capture

import (
	"archive/zip"
	"bytes"
	"crypto/sha1"
	"fmt"
	"io"
	"maps"
	"slices"

	"encoding/json/jsontext"

	"retrylint/bench/internal/workload"
)

// Trace is Playwright's trace.zip: a log with an entry to a line, and a file for
// each distinct response body. Its size is that of the log before compression.
func Trace(file, _ io.Writer) Recording {
	archive := zip.NewWriter(file)
	log, err := archive.Create("trace.network")
	t := &trace{output: newOutput(log), archive: archive, bodies: map[string][]byte{}}
	t.check(err)
	return t
}

type trace struct {
	*output
	archive *zip.Writer
	bodies  map[string][]byte
}

func (t *trace) Record(round []workload.Exchange) {
	for i := range round {
		body := round[i].Response.Body
		name := fmt.Sprintf("%x.json", sha1.Sum(body))
		if t.bodies[name] == nil {
			t.bodies[name] = bytes.Clone(body)
		}
		entry := jsontext.Value(compactEntry(&round[i], fmt.Sprintf(`"_sha1":%q`, name)))
		t.check(entry.Compact())
		fmt.Fprintf(t, `{"type":"resource-snapshot","snapshot":%s}`+"\n", entry)
	}
}

func (t *trace) Close() error {
	t.check(t.flush())
	for _, name := range slices.Sorted(maps.Keys(t.bodies)) {
		file, err := t.archive.Create("resources/" + name)
		if err == nil {
			_, err = file.Write(t.bodies[name])
		}
		t.check(err)
	}
	t.check(t.archive.Close())
	return t.err
}
