package har

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"retrylint/provider"
)

func readArchive(t testing.TB, namesAndContents ...string) (*collector, error) {
	t.Helper()
	var file bytes.Buffer
	writer := zip.NewWriter(&file)
	for i := 0; i < len(namesAndContents); i += 2 {
		member, _ := writer.Create(namesAndContents[i])
		_, _ = member.Write([]byte(namesAndContents[i+1]))
	}
	_ = writer.Close()
	archive, err := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		t.Fatal(err)
	}
	got := &collector{}
	return got, ReadArchive(archive, Options{Policy: provider.NewSet()}, got)
}

func attached(request, response string) string {
	return with(`"request":{"method":"POST","postData":{"text":"",` + request + `}},"response":{"status":429,"content":{"size":3,` + response + `}}`)
}

func snapshot(entry string) string { return `{"type":"resource-snapshot","snapshot":` + entry + "}\n" }

func (c *collector) bodies() string {
	var parts []string
	for _, e := range c.exchanges {
		parts = append(parts, fmt.Sprintf("%d:%s/%s/%t", e.Origin.Line, e.Request.Body.Data, e.Response.Body.Data, e.Response.Body.Missing))
	}
	return strings.Join(parts, " ")
}

func TestArchives(t *testing.T) {
	bodies := []string{"resources/a", "ask", "resources/b", "why"}
	byFile, bySum := attached(`"_file":"resources/a"`, `"_file":"resources/b"`), attached(`"_sha1":"a"`, `"_sha1":"b"`)
	for name, c := range map[string]struct {
		files       []string
		want, fails string
	}{
		"two contexts, in the new and the old form": {
			[]string{"0-trace.network", snapshot(byFile) + snapshot(byFile), "1-trace.network", snapshot(bySum)},
			"1:ask/why/false 2:ask/why/false 4:ask/why/false", "",
		},
		"a zipped HAR":             {[]string{"har.har", logOf(byFile)}, "1:ask/why/false", ""},
		"a body that is not there": {[]string{"trace.network", snapshot(attached(`"_sha1":"a"`, `"_file":"../b"`))}, "1:ask//true", ""},
		"an empty log":             {[]string{"trace.network", ""}, "", ""},
		"a cut log costs only its end": {
			[]string{"0-trace.network", snapshot(byFile) + `{"snapshot":{"req`, "1-trace.network", snapshot(bySum)},
			"1:ask/why/false 3:ask/why/false", "line 2 of the network log",
		},
	} {
		got, err := readArchive(t, append(c.files, bodies...)...)
		if got.bodies() != c.want || (err == nil) != (c.fails == "") || !strings.Contains(fmt.Sprint(err), c.fails) {
			t.Errorf("%s: got %q and error %v, want %q", name, got.bodies(), err, c.want)
		}
	}
	if _, err := readArchive(t, "a.har", logOf(), "b.har", logOf()); !errors.Is(err, ErrNoTraffic) {
		t.Errorf("two unrelated HARs were read as one capture: %v", err)
	}
}

func FuzzReadArchive(f *testing.F) {
	f.Add(snapshot(attached(`"_sha1":"a"`, `"_sha1":"a"`)), "why")
	f.Add(snapshot(with(`"request":{"url":"ws://a/"},"response":{"status":101,"content":{"_sha1":"a"}}`)), `{"type":"receive","time":1767225600001,"data":"hi"}`)
	f.Fuzz(func(t *testing.T, log, attachment string) {
		got, _ := readArchive(t, "trace.network", log, "resources/a", attachment)
		for _, e := range got.exchanges {
			if e.Request.Host == "" || e.Finished < e.Received || e.Response.Body.Size < 0 {
				t.Errorf("inconsistent exchange %+v", e)
			}
		}
	})
}
