package har

import (
	"bufio"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"retrylint/timeline"
)

// A Writer streams exchanges as a HAR 1.2 file. It writes exactly what it is
// given: removing secrets is the caller's job.
type Writer struct {
	buffer  *bufio.Writer
	encoder *jsontext.Encoder
	// err is the first error. Nothing is written after it.
	err error
}

// NewWriter starts a HAR whose creator is this version of retrylint.
func NewWriter(w io.Writer, version string) *Writer {
	buffer := bufio.NewWriterSize(w, 64<<10)
	writer := &Writer{buffer: buffer, encoder: jsontext.NewEncoder(buffer,
		jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))}
	text := jsontext.String
	writer.writeTokens(
		jsontext.BeginObject, text("log"), jsontext.BeginObject,
		text("version"), text("1.2"),
		text("creator"), jsontext.BeginObject, text("name"), text(creatorName), text("version"), text(version), jsontext.EndObject,
		text("entries"), jsontext.BeginArray,
	)
	return writer
}

// Write adds an entry. The exchange's Saved, if any, must be JSON.
func (w *Writer) Write(exchange *timeline.Exchange) error {
	if w.err == nil {
		w.err = json.MarshalEncode(w.encoder, newJSONEntry(exchange))
	}
	return w.err
}

// Close ends the HAR and flushes it. It leaves the underlying writer open.
func (w *Writer) Close() error {
	w.writeTokens(jsontext.EndArray, jsontext.EndObject, jsontext.EndObject)
	if w.err == nil {
		w.err = w.buffer.Flush()
	}
	return w.err
}

func (w *Writer) writeTokens(tokens ...jsontext.Token) {
	for _, token := range tokens {
		if w.err == nil {
			w.err = w.encoder.WriteToken(token)
		}
	}
}
