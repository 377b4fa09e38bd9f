// Package testenv says which tests this machine is to run. Only tests import it.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// IsLong reports whether slow tests were asked for, as .ci/run does.
func IsLong() bool { return os.Getenv("RETRYLINT_LONG") != "" }

// Long skips a slow test unless those were asked for.
func Long(t testing.TB) {
	t.Helper()
	if !IsLong() {
		t.Skip("slow; set RETRYLINT_LONG=1 to run it")
	}
}

// Need returns the path of a program. Without it the test is skipped, but in
// CI it fails.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s: %v", program, err)
	}
	if err != nil {
		t.Skipf("needs %s", program)
	}
	return path
}
