//go:build unix

package launch

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"retrylint/internal/testenv"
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
		"stopped":        "sleep 30 & kill -STOP $!; echo ready; wait",
		"ignores signal": "trap '' TERM; sleep 30 & echo ready; wait",
	}
	if _, err := exec.LookPath("setsid"); err == nil {
		scripts["own session"] = "setsid sh -c 'echo ready; sleep 30' & wait"
		scripts["daemon"] = "setsid sh -c 'echo ready; sleep 30' &"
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

func TestStoppingOneCommandSparesAnother(t *testing.T) {
	const script = `(sh -c 'trap "echo alive; exit" TERM; echo ready; for i in $(seq 300); do sleep 0.1; done' &)`
	first, _ := startScript(t, script)
	second, output := startScript(t, script)
	first.Stop()
	if len(second.family.members()) == 0 {
		t.Error("the other command's orphan was ended")
	}
	second.Stop()
	if said, err := io.ReadAll(output); string(said) != "alive\n" {
		t.Errorf("got %q, %v", said, err)
	}
}

// Linux uses this family only where there can be no keeper.
func TestAMarkedFamilyFindsItsOrphans(t *testing.T) {
	testenv.Need(t, "ps")
	output, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	cmd := exec.Command("sh", "-c", "sleep 30 &")
	cmd.Env, cmd.Stdout = os.Environ(), input
	_, family, err := startMarkedFamily(cmd, nil, nil)
	if input.Close(); err != nil {
		t.Fatal(err)
	}
	family.wait()
	family.close()
	_ = output.SetReadDeadline(time.Now().Add(20 * time.Second))
	if _, err := io.ReadAll(output); err != nil {
		t.Errorf("a process outlived its family: %v", err)
	}
}

func TestListeningNamesTheCommandsOwnPorts(t *testing.T) {
	testenv.Need(t, "python3")
	ours, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer ours.Close()
	process, output := startScript(t, `echo; python3 -uc 'import socket, time
server = socket.create_server(("127.0.0.1", 0)); print(server.getsockname()[1]); time.sleep(30)' &`)
	defer process.Stop()
	var port uint16
	_, _ = fmt.Fscan(output, &port)
	if got := process.Listening(); !slices.Equal(got, []uint16{port}) {
		t.Errorf("got %v, want %d", got, port)
	}
}
