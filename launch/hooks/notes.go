package hooks

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"retrylint/timeline"
)

const (
	maxFrames = 3
	// maxNotesFile is the size past which the file is emptied, once read.
	maxNotesFile = 4 << 20
	// maxWaiting and maxKnown bound the notes whose request never came to the
	// proxy, and the call sites that are shared between requests.
	maxWaiting, maxKnown = 10000, 10000
)

// notes are what the hooks write just before they let a request go. They come
// through a file, not in the request, so nothing of them can reach a server,
// break a signature or make two attempts differ. A note is a line of fields
// between tabs:
//
//	local port, method, length of the target, retrier, test, then file, line and column of each frame
//
// or "rejected" and the name of a server whose certificate failed its check.
type notes struct {
	file *os.File
	// roots are the spellings of the working directory.
	roots []string

	mu       sync.Mutex
	reader   *bufio.Reader
	partial  string
	offset   int
	waiting  map[noteKey][]*timeline.CodeLocation
	count    int
	known    map[string]*timeline.CodeLocation
	rejected map[string]bool
}

// A noteKey finds a request without holding its target, which may be a secret.
type noteKey struct{ port, method, targetLength string }

func openNotes(path string) (*notes, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	root, _ := os.Getwd()
	resolved, _ := filepath.EvalSymlinks(root)
	return &notes{
		file: file, roots: []string{root, resolved}, reader: bufio.NewReader(file),
		waiting: map[noteKey][]*timeline.CodeLocation{}, known: map[string]*timeline.CodeLocation{}, rejected: map[string]bool{},
	}, nil
}

func (n *notes) take(request timeline.Sending) *timeline.CodeLocation {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.readNew()
	key := noteKey{strconv.Itoa(int(request.Port)), request.Method, strconv.Itoa(len(request.Target))}
	queue := n.waiting[key]
	if len(queue) == 0 {
		return nil
	}
	// HTTP/1 has one request under way, so any earlier note is of one that was lost.
	taken := len(queue)
	if request.Multiplexed {
		taken = 1
	}
	if n.waiting[key], n.count = queue[taken:], n.count-taken; taken == len(queue) {
		delete(n.waiting, key)
	}
	return queue[taken-1]
}

func (n *notes) wasRejected(name string) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.readNew()
	return n.rejected[name]
}

func (n *notes) readNew() {
	for {
		text, err := n.reader.ReadString('\n')
		n.partial, n.offset = n.partial+text, n.offset+len(text)
		if err != nil {
			break
		}
		n.add(strings.TrimSuffix(n.partial, "\n"))
		n.partial = ""
	}
	// A note that is written just now is lost, and its request has no call site.
	if n.offset > maxNotesFile && n.file.Truncate(0) == nil {
		_, _ = n.file.Seek(0, io.SeekStart)
		n.partial, n.offset = "", 0
	}
}

func (n *notes) add(line string) {
	fields := strings.SplitN(line, "\t", 4)
	if len(fields) == 2 && fields[0] == "rejected" && len(n.rejected) < maxKnown {
		n.rejected[strings.ToLower(fields[1])] = true
	}
	if len(fields) < 4 {
		return
	}
	code, known := n.known[fields[3]]
	if !known {
		if len(n.known) == maxKnown {
			clear(n.known)
		}
		code = parseCallSite(fields[3], n.roots)
		n.known[fields[3]] = code
	}
	if n.count++; n.count > maxWaiting {
		clear(n.waiting)
		n.count = 1
	}
	key := noteKey{fields[0], fields[1], fields[2]}
	n.waiting[key] = append(n.waiting[key], code)
}

// parseCallSite prefers frames under the working directory, which CI can link to.
func parseCallSite(text string, roots []string) *timeline.CodeLocation {
	fields := strings.Split(strings.ToValidUTF8(text, "?"), "\t")
	var inside, outside []timeline.CodeLocation
	for i := 2; i+2 < len(fields); i += 3 {
		line, _ := strconv.Atoi(fields[i+1])
		column, _ := strconv.Atoi(fields[i+2])
		file, isInside := relativeTo(roots, fields[i])
		frame := timeline.CodeLocation{File: filepath.ToSlash(file), Line: max(line, 0), Column: max(column, 0)}
		if isInside {
			inside = appendFrame(inside, frame)
		} else {
			outside = appendFrame(outside, frame)
		}
	}
	frames := inside
	if frames == nil {
		frames = outside
	}
	if frames == nil {
		return nil
	}
	code := frames[0]
	code.Context = &timeline.CodeContext{Callers: frames[1:], Retrier: fields[0], Test: fields[1]}
	return &code
}

// appendFrame shows a function that retries by calling itself once.
func appendFrame(frames []timeline.CodeLocation, frame timeline.CodeLocation) []timeline.CodeLocation {
	if n := len(frames); n == maxFrames || n > 0 && frames[n-1].File == frame.File && frames[n-1].Line == frame.Line {
		return frames
	}
	return append(frames, frame)
}

func relativeTo(roots []string, file string) (_ string, inside bool) {
	for _, root := range roots {
		if relative, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(relative) {
			return relative, true
		}
	}
	return file, false
}
