package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"retrylint/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"retrylint": main})
}

// TestScripts checks each promise of the command line, in testdata/script.
func TestScripts(t *testing.T) {
	testdata, err := filepath.Abs("testdata")
	check(t, err)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", testdata)
			env.Setenv("CORPUS", filepath.Join(testdata, "corpus"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs "exits CODE COMMAND...", since exec only tells 0 from the rest.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var failure *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &failure) {
		code = failure.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// run carries out a command in this process.
func run(stdin []byte, args ...string) (stdout, stderr []byte, code int) {
	var out, diagnostics bytes.Buffer
	code = cli.Run(args, bytes.NewReader(stdin), &out, &diagnostics)
	return out.Bytes(), diagnostics.Bytes(), code
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
