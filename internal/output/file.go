// Package output writes the files that a command makes.
package output

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// WriteFile puts what write produces at path. A regular file appears whole or
// not at all; a device, pipe or standard stream is written in place.
func WriteFile(path string, write func(io.Writer) error) error {
	return writeError(path, writeFile(path, false, write))
}

// WritePrivate is WriteFile for a file that only its owner may read.
func WritePrivate(path string, write func(io.Writer) error) error {
	return writeError(path, writeFile(path, true, write))
}

// CheckWritable returns the error that WriteFile would meet at once.
func CheckWritable(path string) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		var trial *os.File
		if trial, err = createBeside(path, false); err == nil {
			return errors.Join(trial.Close(), os.Remove(trial.Name()))
		}
		if _, missing := os.Stat(filepath.Dir(path)); missing != nil {
			err = errors.New("there is no directory " + filepath.Dir(path))
		}
	case err == nil && old.IsDir():
		err = errors.New("it is a directory")
	}
	return writeError(path, err)
}

func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	// The cause alone reads better than the name of a temporary file.
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func writeFile(path string, private bool, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return replace(path, nil, private, write)
	}
	if err != nil {
		return err
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(old, info) {
			return fill(stream, write)
		}
	}
	if !old.Mode().IsRegular() || strings.HasPrefix(path, "/dev/fd/") {
		return writeInPlace(path, write)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return replace(target, old, private, write)
}

func writeInPlace(path string, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(fill(f, write), f.Close())
}

// replace writes beside path and renames, keeping an old file's permissions.
func replace(path string, old fs.FileInfo, private bool, write func(io.Writer) error) error {
	f, err := createBeside(path, private)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	if old != nil && !private {
		// Some file systems have no permissions to keep.
		_ = f.Chmod(old.Mode().Perm())
	}
	if err := errors.Join(fill(f, write), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// createBeside makes a temporary file. Unlike os.CreateTemp, it leaves the
// permissions to the umask, unless it is to be private.
func createBeside(path string, private bool) (*os.File, error) {
	mode := fs.FileMode(0o666)
	if private {
		mode = 0o600
	}
	return os.OpenFile(filepath.Join(filepath.Dir(path), ".retrylint-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func fill(f *os.File, write func(io.Writer) error) error {
	out := bufio.NewWriterSize(f, 64<<10)
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}
