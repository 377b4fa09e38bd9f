package main

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	ossignal "os/signal"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestLivePipeAnnouncesAndSurvivesInterrupt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent Ctrl-C there")
	}
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			if ossignal.Ignored(signal) && signal == syscall.SIGHUP {
				t.Skip("the tests run under nohup")
			}
			interruptLivePipe(t, signal)
		})
	}
}

func interruptLivePipe(t *testing.T, signal os.Signal) {
	cmd := exec.CommandContext(t.Context(), "retrylint", "analyze", "-")
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	stdin, _ := cmd.StdinPipe()
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()

	// The pipe stays open and quiet after the capture.
	if _, err := stdin.Write(readFile(t, "testdata/corpus/openai-py-long-hint.pcap")); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(stderr).ReadString('\n'); !strings.Contains(line, "early-retry") {
		t.Errorf("the live line is %q", line)
	}
	if err := cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	if code := cmd.ProcessState.ExitCode(); code != 1 || !strings.Contains(stdout.String(), "Checked 3 exchanges") {
		t.Errorf("exit code %d after the signal, and the report is:\n%s", code, &stdout)
	}
}
