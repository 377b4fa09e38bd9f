package endtoend

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"retrylint/internal/testenv"
)

const nobody = 65534

// A user has a folder, with a copy of testdata, and no privileges.
type user struct {
	*testing.T
	dir string
	env []string
	// word is in each of the user's URLs, and in no other test's.
	word string
	// without is a system call that retrylint is denied, or 0.
	without int
	// keepsRoot is for a program that only the tests' own user may be able to read.
	keepsRoot bool
}

func newUser(t *testing.T) *user {
	t.Parallel()
	u := &user{T: t, word: "w" + strings.ToLower(rand.Text()[:8])}
	u.dir = filepath.Join(scratch, u.word)
	u.must(os.CopyFS(u.dir, os.DirFS("testdata")))
	u.must(os.Chmod(u.dir, 0o777))
	u.env = []string{
		// The system's programs come first, since root's own may be closed to others.
		"PATH=" + scratch + ":/usr/bin:" + os.Getenv("PATH"), "HOME=" + u.dir, "TMPDIR=" + u.dir,
		"JAVA_TOOL_OPTIONS=-XX:-UsePerfData -Duser.home=" + u.dir, "GORACE=atexit_sleep_ms=0",
		"SSL_CERT_FILE=" + originCertificate(), "NODE_EXTRA_CA_CERTS=" + originCertificate(),
	}
	return u
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) write(name, text string) {
	u.must(os.MkdirAll(filepath.Dir(filepath.Join(u.dir, name)), 0o755))
	u.must(os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o644))
}

func (u *user) read(name string) string {
	u.Helper()
	text, err := os.ReadFile(filepath.Join(u.dir, name))
	u.must(err)
	return string(text)
}

// needs takes programs, and Python's libraries as "python3:NAME".
func (u *user) needs(names ...string) {
	u.Helper()
	for _, name := range names {
		program, library, isLibrary := strings.Cut(name, ":")
		testenv.Need(u, program)
		if isLibrary && u.shell("python3 -c 'import "+library+"'").Run() != nil {
			testenv.Need(u, "python3-"+library)
		}
	}
}

// shell prepares a command line, in which $WORD is the user's word.
func (u *user) shell(line string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	u.Cleanup(cancel)
	args := []string{"/bin/sh", "-c", line}
	if u.without != 0 {
		args = append([]string{filepath.Join(scratch, "without-syscall"), strconv.Itoa(u.without)}, args...)
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = u.dir, append(slices.Clone(u.env), "WORD="+u.word), time.Second
	if os.Getuid() == 0 && !u.keepsRoot {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

type frame struct {
	File    string
	Line    int
	Callers []frame
	Test    string
}

func (f frame) String() string { return fmt.Sprint(f.File, ":", f.Line) }

type result struct {
	code int
	// output is the command's, and then the report.
	output string

	Summary      struct{ Exchanges, Throttled int }
	Interception struct {
		Method, Fallback           string
		PassedThrough              []string `json:"passed_through"`
		Relayed, Refused, Loopback []string
	}
	Findings []struct {
		Rule, Fix string
		Code      frame
	}
}

// run carries out "retrylint run" with the rest of a command line.
func (u *user) run(rest string) result {
	u.Helper()
	return u.report("exec retrylint run --format json " + rest)
}

func (u *user) report(line string) (r result) {
	u.Helper()
	var stdout, stderr strings.Builder
	cmd := u.shell(line)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	_ = cmd.Run()
	r.code, r.output = cmd.ProcessState.ExitCode(), stderr.String()+stdout.String()
	if err := json.Unmarshal([]byte(stdout.String()), &r); err != nil {
		u.Fatalf("%v in:\n%s", err, r.output)
	}
	return r
}

// expect compares as text, so that a list can be written as "[a b]".
func (u *user) expect(r result, what string, got, want any) {
	u.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		u.Errorf("%s: got %v, want %v, in:\n%s", what, got, want, r.output)
	}
}

func (u *user) expectText(r result, text string) {
	u.Helper()
	u.expect(r, "has "+strconv.Quote(text), strings.Contains(r.output, text), true)
}

// lineOf finds the line of a file that ends in a comment with a mark.
func (u *user) lineOf(file, mark string) string {
	u.Helper()
	at := slices.IndexFunc(strings.Split(u.read(file), "\n"), func(line string) bool {
		return strings.HasSuffix(line, "# "+mark) || strings.HasSuffix(line, "// "+mark)
	})
	if at < 0 {
		u.Fatalf("%s has no line marked %q", file, mark)
	}
	return fmt.Sprint(file, ":", at+1)
}

// build runs a compiler, as the tests' own user, in the user's folder.
func (u *user) build(line string) {
	u.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir = u.dir
	if output, err := cmd.CombinedOutput(); err != nil {
		u.Fatalf("%s: %v\n%s", line, err, output)
	}
}
