package timeline_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"retrylint/timeline"
)

func record(plan timeline.BodyPlan, encoding string, data []byte, pieceSize int) timeline.Body {
	var recorder timeline.BodyRecorder
	recorder.Start(plan, encoding)
	for piece := range slices.Chunk(data, pieceSize) {
		_, _ = recorder.Write(piece)
	}
	return recorder.Finish()
}

func TestBodyIsTheSameHoweverItIsSplit(t *testing.T) {
	const text = "0123456789abcdefghij"
	for plan, want := range map[timeline.BodyPlan]string{
		{}:                      "",
		{Keep: 4}:               "0123",
		{Keep: 4, Digest: true}: "0123",
		{Keep: 4, Tail: true}:   "ghij",
		{Keep: 20}:              text,
		{Keep: 30, Tail: true}:  text,
	} {
		whole := record(plan, "", []byte(text), len(text))
		for size := 1; size <= len(text); size++ {
			got := record(plan, "", []byte(text), size)
			if string(got.Data) != want || got.Cut != (want != text) || got.Size != int64(len(text)) || got.Rest != whole.Rest {
				t.Errorf("%+v in pieces of %d: %+v", plan, size, got)
			}
		}
	}
}

func TestDigestTellsApartBodiesThatStartAlike(t *testing.T) {
	plan := timeline.BodyPlan{Keep: 4, Digest: true}
	if record(plan, "", []byte("same, one"), 3).Rest == record(plan, "", []byte("same, two"), 3).Rest {
		t.Error("the digests are equal")
	}
}

var encoders = []struct {
	encoding string
	writer   func(io.Writer) io.WriteCloser
}{
	{"gzip", func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }},
	{"deflate", func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) }},
	{"deflate", func(w io.Writer) io.WriteCloser { raw, _ := flate.NewWriter(w, 1); return raw }},
	{"br", func(w io.Writer) io.WriteCloser { return brotli.NewWriterLevel(w, 1) }},
	{"ZSTD", func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z }},
}

func encode(t *testing.T, writer func(io.Writer) io.WriteCloser, text string) []byte {
	var encoded bytes.Buffer
	w := writer(&encoded)
	if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
		t.Fatal("could not encode")
	}
	return encoded.Bytes()
}

func TestContentEncodingsAreUndone(t *testing.T) {
	const text = `{"error":{"code":"insufficient_quota"}}`
	for _, e := range encoders {
		encoded := encode(t, e.writer, text)
		if got := record(timeline.BodyPlan{Keep: 100}, e.encoding, encoded, 7); string(got.Data) != text || got.Cut {
			t.Errorf("%s: %+v", e.encoding, got)
		}
		if got := record(timeline.BodyPlan{Keep: 8, Tail: true}, e.encoding, encoded, 7); string(got.Data) != `quota"}}` {
			t.Errorf("%s, the tail: %+v", e.encoding, got)
		}
	}
}

func TestBodyThatIsAlreadyDecodedStays(t *testing.T) {
	if got := record(timeline.BodyPlan{Keep: 100}, "gzip", []byte("plain text after all"), 7); string(got.Data) != "plain text after all" {
		t.Errorf("%+v", got)
	}
}

func TestDecompressionBombKeepsOnlyThePlan(t *testing.T) {
	bomb := encode(t, encoders[0].writer, strings.Repeat("a", 40<<20))
	if got := record(timeline.BodyPlan{Keep: 64 << 10, Digest: true}, "gzip", bomb, 4096); len(got.Data) != 64<<10 || !got.Cut {
		t.Errorf("kept %d bytes, cut: %t", len(got.Data), got.Cut)
	}
}

func TestEndOfALongCompressedStreamIsKnownToBeLost(t *testing.T) {
	stored := func(w io.Writer) io.WriteCloser {
		writer, _ := gzip.NewWriterLevel(w, gzip.NoCompression)
		return writer
	}
	for size, want := range map[int]bool{500_000: false, 2_000_000: true} {
		data := encode(t, stored, strings.Repeat("x", size))
		if got := record(timeline.BodyPlan{Keep: 16, Tail: true}, "gzip", data, 4096).TailLost; got != want {
			t.Errorf("%d bytes: got %t", size, got)
		}
	}
}
