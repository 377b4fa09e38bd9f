package endtoend

import (
	"bufio"
	"io"
	"os"
	"testing"
	"time"
)

// orphan leaves the command's group and session, and keeps our pipe open for as long as it lives.
const orphan = `(setsid sh -c 'trap "" TERM; echo ready; touch started; exec sleep 100' &); for i in $(seq 600); do [ -e started ] && break; sleep 0.1; done`

func (u *user) pipe() (from, to *os.File) {
	from, to, err := os.Pipe()
	u.must(err)
	u.Cleanup(func() { _, _ = from.Close(), to.Close() })
	u.must(from.SetReadDeadline(time.Now().Add(time.Minute)))
	return from, to
}

func TestNoProcessIsLeftBehind(t *testing.T) {
	for name, c := range map[string]struct {
		line   string
		killed bool
	}{
		"run":             {line: "run -- sh job.sh"},
		"variables":       {line: "run --intercept variables -- sh job.sh"},
		"retrylint dying": {line: "run -- sh -c 'sh job.sh; sleep 100'", killed: true},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.write("job.sh", orphan)
			output, input := u.pipe()
			cmd := u.shell("exec retrylint " + c.line)
			cmd.Stdout = input
			u.must(cmd.Start())
			u.must(input.Close())
			lines := bufio.NewReader(output)
			if first, _ := lines.ReadString('\n'); first != "ready\n" {
				t.Errorf("the job said %q", first)
			}
			if c.killed {
				u.must(cmd.Process.Kill())
			}
			if _, err := io.ReadAll(lines); err != nil {
				t.Errorf("a process outlived retrylint: %v", err)
			}
			_ = cmd.Wait()
		})
	}
}

func TestTheCommandGetsItsDescriptorsAndNoOthers(t *testing.T) {
	u := newUser(t)
	const job = `sh -c 'echo three >&3; echo seven >&7; echo $(ls /proc/self/fd) end' 3>given 7>>given`
	alone, err := u.shell(job).Output()
	u.must(err)
	r := u.run("-- " + job)
	u.expect(r, "written", u.read("given"), "three\nseven\n")
	u.expectText(r, string(alone))
}
