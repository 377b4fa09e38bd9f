//go:build unix

package output

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func oldFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestFailedWriteLeavesTheOldFileAlone(t *testing.T) {
	path := oldFile(t)
	if err := WriteFile(path, func(w io.Writer) error { return errors.Join(writeNew(w), syscall.ENOSPC) }); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
	wantContent(t, path, "old")
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

func TestLinksAndPermissionsAreKept(t *testing.T) {
	path := oldFile(t)
	if err := errors.Join(os.Symlink(path, path+".link"), WriteFile(path+".link", writeNew)); err != nil {
		t.Fatal(err)
	}
	wantContent(t, path, "new")
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestRedirectedOutputIsNotReplaced(t *testing.T) {
	path := oldFile(t)
	redirected, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	stdout := os.Stdout
	os.Stdout = redirected
	err = WriteFile(path, writeNew)
	os.Stdout = stdout
	if err := errors.Join(err, redirected.Close()); err != nil {
		t.Fatal(err)
	}
	wantContent(t, path, "oldnew")
}

func TestPipeIsWrittenInPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Skip(err)
	}
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if err := WriteFile(path, writeNew); err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(reader); string(got) != "new" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestErrorNamesThePathGiven(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "report")
	if err := WriteFile(path, writeNew); !errors.Is(err, os.ErrNotExist) || strings.Contains(err.Error(), ".retrylint-") {
		t.Errorf("got %v", err)
	}
}
