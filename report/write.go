package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// formats lists the writers. Each may leave write errors to the buffer, which
// keeps the first until it is flushed.
var formats = []struct {
	name  string
	write func(*bufio.Writer, *view, Style) error
}{
	{"table", writeTable},
	{"sarif", writeSARIF},
	{"json", writeJSON},
	{"junit", writeJUnit},
	{"github", writeAnnotations},
	{"html", writeHTML},
}

// Formats returns the names that Write accepts.
func Formats() []string {
	names := make([]string, len(formats))
	for i, format := range formats {
		names[i] = format.name
	}
	return names
}

// Write writes the report in the named format. Only the table has a style.
func Write(w io.Writer, format string, r *Report, style Style) error {
	for _, f := range formats {
		if f.name == format {
			return buffered(w, func(out *bufio.Writer) error { return f.write(out, newView(r), style) })
		}
	}
	return fmt.Errorf("unknown format %q: use %s", format, strings.Join(Formats(), ", "))
}

const bufferSize = 64 << 10

func buffered(w io.Writer, write func(*bufio.Writer) error) error {
	out := bufio.NewWriterSize(w, bufferSize)
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}
