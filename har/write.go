package har

import (
	"bufio"
	"io"

	"retrylint/timeline"
)

// A Writer streams exchanges as a HAR 1.2 file. It writes exactly what it is
// given: removing secrets is the caller's job.
type Writer struct {
	// out keeps its first error, and writes nothing after it.
	out     *bufio.Writer
	text    jsonText
	entries int
}

// NewWriter starts a HAR whose creator is this version of retrylint.
func NewWriter(w io.Writer, version string) *Writer {
	writer := &Writer{out: bufio.NewWriterSize(w, 64<<10)}
	writer.text.quote(`{"log": {"version": "1.2", "creator": {"name": `, creatorName)
	writer.text.quote(`, "version": `, version)
	writer.text.raw(`}, "entries": [`)
	return writer
}

// Write adds an entry. The exchange's Saved, if any, must be JSON.
func (w *Writer) Write(exchange *timeline.Exchange) error {
	if w.entries++; w.entries > 1 {
		w.text.raw(",")
	}
	w.text.entry(exchange)
	_, err := w.out.Write(w.text)
	w.text = w.text[:0]
	return err
}

// Close ends the HAR and flushes it. It leaves the underlying writer open.
func (w *Writer) Close() error {
	w.text.raw("\n]}}\n")
	_, _ = w.out.Write(w.text)
	return w.out.Flush()
}
