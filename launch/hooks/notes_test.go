package hooks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"retrylint/timeline"
)

// newNotes returns hooks, and a function that writes to their file as a hook does.
func newNotes(t *testing.T) (*Hooks, func(string)) {
	h, err := Install(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Close)
	return h, func(text string) {
		file, err := os.OpenFile(h.notes.file.Name(), os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		fmt.Fprint(file, text)
	}
}

func lineOf(code *timeline.CodeLocation) int {
	if code == nil {
		return 0
	}
	return code.Line
}

func noteAt(port, line int) string { return fmt.Sprintf("%d\tGET\t2\t\t\ta.py\t%d\t0\n", port, line) }

func TestEachRequestGetsItsOwnNote(t *testing.T) {
	h, write := newNotes(t)
	write(noteAt(1, 10) + noteAt(1, 11) + noteAt(2, 20) + noteAt(2, 21) + noteAt(3, 30)[:9])
	take := func(port uint16, multiplexed bool) int {
		return lineOf(h.CallSite(timeline.Sending{Port: port, Method: "GET", Target: "/a", Multiplexed: multiplexed}))
	}
	got := []int{take(2, true), take(1, false), take(2, true), take(1, false), take(3, false)}
	write(noteAt(3, 30)[9:])
	if got = append(got, take(3, false)); fmt.Sprint(got) != "[20 11 21 0 0 30]" {
		t.Errorf("got lines %v", got)
	}
}

func TestNotesThatNoRequestClaimsAreBounded(t *testing.T) {
	h, write := newNotes(t)
	write(strings.Repeat(noteAt(1, 10), maxNotesFile/len(noteAt(1, 10))+1))
	request := timeline.Sending{Port: 2, Method: "GET", Target: "/a"}
	h.CallSite(request)
	write(noteAt(2, 20))
	info, _ := h.notes.file.Stat()
	if line := lineOf(h.CallSite(request)); line != 20 || info.Size() > 100 || h.notes.count > maxWaiting {
		t.Errorf("got line %d, with %d bytes on disk and %d notes in memory", line, info.Size(), h.notes.count)
	}
}

func TestFramesUnderTheWorkingDirectoryComeFirst(t *testing.T) {
	root := t.TempDir()
	frames := []string{"", "a test", filepath.Join(root, "..", "vendored.py"), "1", "0"}
	for _, line := range []string{"2", "3", "3", "4", "5"} {
		frames = append(frames, filepath.Join(root, "src", "a.py"), line, "0")
	}
	code := parseCallSite(strings.Join(frames, "\t"), []string{root})
	if got := fmt.Sprint(code.File, code.Line, *code.Context); got != "src/a.py2 {[{src/a.py 3 0 <nil>} {src/a.py 4 0 <nil>}] a test }" {
		t.Errorf("got %s", got)
	}
}

func FuzzCallSite(f *testing.F) {
	f.Add("urllib3\ttest\t/app/a.py\t1\t0\t/app/b.py\t-2\tx")
	f.Fuzz(func(t *testing.T, text string) {
		if code := parseCallSite(text, []string{"/app"}); code != nil && (code.Line < 0 || len(code.Context.Callers) >= maxFrames) {
			t.Errorf("got %v", code)
		}
	})
}
