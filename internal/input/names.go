package input

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var captureExtensions = []string{".har", ".pcap", ".pcapng", ".cap"}

// Expand replaces each directory with the captures below it, and drops
// repeats: a capture read twice would look like a client that sends twice.
func Expand(arguments []string) ([]string, error) {
	var names []string
	for _, argument := range arguments {
		if info, err := os.Stat(argument); err != nil || !info.IsDir() {
			names = append(names, argument)
			continue
		}
		found, err := capturesIn(argument)
		if err != nil {
			return nil, err
		}
		names = append(names, found...)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		path, _ := filepath.Abs(name)
		repeat := seen[path]
		seen[path] = true
		return repeat
	}), nil
}

// IsCaptureName goes by the extension, to which tcpdump -C adds a number.
func IsCaptureName(path string) bool {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	return slices.Contains(captureExtensions, strings.TrimRight(extension, "0123456789"))
}

func capturesIn(directory string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(directory), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (IsCaptureName(path) || isTrace(filepath.Join(directory, path))) {
			names = append(names, filepath.Join(directory, path))
		}
		return err
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s: no %s file or Playwright trace in this directory", directory, strings.Join(captureExtensions, ", "))
	}
	return names, err
}

// Size returns how many bytes the named files hold together.
func Size(names []string) (total int64) {
	for _, name := range names {
		if info, err := os.Stat(name); err == nil {
			total += info.Size()
		}
	}
	return total
}
