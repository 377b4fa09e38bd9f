//go:build unix

package launch

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// startScript returns once the script has printed a line. Its output ends only
// when every process that it started is gone.
func startScript(t *testing.T, script string) (*Process, io.Reader) {
	output, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { output.Close() })
	process, err := Start(Command{Args: []string{"sh", "-c", script}, Stdout: input})
	input.Close()
	if err != nil {
		t.Fatal(err)
	}
	_ = output.SetReadDeadline(time.Now().Add(20 * time.Second))
	reader := bufio.NewReader(output)
	_, _ = reader.ReadString('\n')
	return process, reader
}

func TestStopLeavesNoProcess(t *testing.T) {
	scripts := map[string]string{
		"children":       "sleep 30 & echo ready; wait",
		"orphan":         "(sleep 30 &); echo ready",
		"ignores signal": "trap '' TERM; sleep 30 & echo ready; wait",
	}
	if _, err := exec.LookPath("setsid"); err == nil {
		scripts["own session"] = "setsid sh -c 'echo ready; sleep 30' & wait"
	}
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			process, output := startScript(t, script)
			process.Stop()
			if _, err := io.ReadAll(output); err != nil {
				t.Errorf("a process outlived Stop: %v", err)
			}
		})
	}
}

func TestSignalIsPassedOn(t *testing.T) {
	process, _ := startScript(t, "trap 'exit 7' HUP; sleep 30 & echo ready; wait")
	defer process.Stop()
	process.Signal(syscall.SIGHUP)
	if got := process.Failure(); got != "exit status 7" {
		t.Errorf("got %q", got)
	}
}

func TestWrappedCommandHasTimeToCleanUp(t *testing.T) {
	const inner = `trap "sleep 0.3; echo cleaned; exit" TERM; echo ready; for i in $(seq 100); do sleep 0.1; done`
	process, output := startScript(t, "sh -c '"+inner+"'; true")
	process.Stop()
	if said, err := io.ReadAll(output); string(said) != "cleaned\n" {
		t.Errorf("got %q, %v", said, err)
	}
}
