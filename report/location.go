package report

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"retrylint/analyze"
	"retrylint/redact"
	"retrylint/timeline"
)

// describeOrigin returns "capture.har:212", "capture.pcap packet 7" or "".
func describeOrigin(origin timeline.Origin) string {
	name := inert(inputName(origin.File))
	switch {
	case origin.Line > 0:
		return name + ":" + strconv.Itoa(origin.Line)
	case origin.Packet > 0:
		return name + " packet " + strconv.Itoa(origin.Packet)
	}
	return name
}

func inputName(file string) string {
	if file == "-" {
		return "stdin"
	}
	return file
}

func describeCode(code *timeline.CodeLocation) string {
	if code == nil {
		return ""
	}
	if code.Line == 0 {
		return brief(codeFile(code))
	}
	return brief(codeFile(code)) + ":" + strconv.Itoa(code.Line)
}

// codeLines say where a request came from: its line, that line's callers, and the test.
func codeLines(code *timeline.CodeLocation) []string {
	if code == nil {
		return nil
	}
	lines := []string{"Sent from " + describeCode(code)}
	for _, caller := range callersOf(code) {
		lines = append(lines, "  called from "+describeCode(&caller))
	}
	if test := testOf(code); test != "" {
		lines = append(lines, "  in test "+test)
	}
	return lines
}

func callersOf(code *timeline.CodeLocation) []timeline.CodeLocation {
	if code == nil || code.Context == nil {
		return nil
	}
	return code.Context.Callers
}

// testOf names the test, whose parameters may hold a secret.
func testOf(code *timeline.CodeLocation) string {
	if code == nil || code.Context == nil {
		return ""
	}
	return brief(redact.Text(code.Context.Test))
}

// codeFile names a source file. A script's URL may hold a secret like any
// other, and a data: URL is the script itself.
func codeFile(code *timeline.CodeLocation) string {
	file, _, _ := strings.Cut(code.File, "?")
	switch {
	case strings.HasPrefix(file, "data:"):
		return "inline-script"
	case strings.Contains(file, "://"):
		script, _, _ := strings.Cut(redact.URL(file), "#")
		return script
	}
	return file
}

// A position is a place that a CI system can link to.
type position struct {
	// path has forward slashes, and is relative where it can be.
	path         string
	line, column int
}

// positionOf prefers the code that made a request to the capture of it.
func positionOf(f *analyze.Finding) position {
	if f.Code == nil {
		return capturePosition(f.Origin)
	}
	return codePosition(f.Code)
}

func codePosition(code *timeline.CodeLocation) position {
	file := codeFile(code)
	if script, err := url.Parse(file); err == nil && strings.Contains(file, "://") {
		file = script.Path
		if script.Scheme != "file" {
			// Development servers and bundlers mirror the source tree, and code
			// scanning rejects a whole upload over one URL.
			file = cmp.Or(path.Clean("/" + file)[1:], "index.html")
		}
	}
	return position{relativePath(file), max(code.Line, 1), max(code.Column, 1)}
}

// capturePosition gives a nominal line to packets, and a nominal name to
// traffic that the proxy saw, because a result without them is not shown.
func capturePosition(origin timeline.Origin) position {
	return position{relativePath(cmp.Or(inputName(origin.File), "traffic")), max(origin.Line, 1), 1}
}

// relativePath takes the working directory for the root of the repository.
func relativePath(file string) string {
	if filepath.IsAbs(file) {
		root, _ := os.Getwd()
		if inside, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(inside) {
			file = inside
		}
	}
	return filepath.ToSlash(filepath.Clean(file))
}

func (p position) uri() string {
	if filepath.IsAbs(filepath.FromSlash(p.path)) {
		return (&url.URL{Scheme: "file", Path: path.Join("/", p.path)}).String()
	}
	return (&url.URL{Path: p.path}).String()
}
