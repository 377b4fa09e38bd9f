package har

import (
	"bytes"

	"retrylint/har/internal/jsonscan"
	"retrylint/timeline"
)

// maxHeadBytes bounds the URL and headers of one entry. Chrome allows URLs of 2 MiB.
const maxHeadBytes = 4 << 20

// A headerReader reads header lists, reusing its memory.
type headerReader struct {
	builder     timeline.HeaderBuilder
	name, value []byte
	size        int
}

// read takes the standard list of names and values, or the plain object that
// scripts often write instead. Size counts the fields that passed the limit too.
func (h *headerReader) read(json *jsonscan.Scanner) (header timeline.Header, size int) {
	h.size = 0
	if json.Peek() == '{' {
		for name := range json.Members() {
			h.name = append(h.name[:0], name...)
			h.readValue(json)
			h.add()
		}
	} else {
		for range json.Elements() {
			h.readField(json)
		}
	}
	return h.builder.Build(), h.size
}

func (h *headerReader) readField(json *jsonscan.Scanner) {
	h.name, h.value = h.name[:0], h.value[:0]
	for key := range json.Members() {
		switch string(key) {
		case "name":
			h.name = append(h.name[:0], json.Text()...)
		case "value":
			h.readValue(json)
		default:
			json.Skip()
		}
	}
	h.add()
}

// readValue joins a list, which is how Node programs hold a repeated field.
func (h *headerReader) readValue(json *jsonscan.Scanner) {
	h.value = h.value[:0]
	if json.Peek() != '[' {
		h.value = append(h.value, json.Text()...)
		return
	}
	for i := range json.Elements() {
		if len(h.value) > maxHeadBytes {
			json.Skip()
			continue
		}
		if i > 0 {
			h.value = append(h.value, ", "...)
		}
		h.value = append(h.value, json.Text()...)
	}
}

func (h *headerReader) add() {
	if h.size += len(h.name) + len(h.value); h.size > maxHeadBytes {
		return
	}
	// Some exporters join repeated fields with line feeds.
	if bytes.IndexByte(h.value, '\n') >= 0 {
		h.value = bytes.ReplaceAll(bytes.TrimSpace(h.value), []byte("\n"), []byte(","))
	}
	h.builder.Add(h.name, h.value)
}
