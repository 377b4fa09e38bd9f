package input

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"retrylint/har"
)

const zipMagic = "PK\x03\x04"

// openArchive opens the source again as a zip archive, which is read from its end.
func (s *source) openArchive() error {
	if s.live || s.name == StandardInput {
		return errors.New("a zip archive cannot be read from a pipe or standard input; name the file")
	}
	archive, err := zip.OpenReader(s.name)
	if err != nil {
		return fmt.Errorf("the zip archive is cut off or damaged: %w", err)
	}
	if !har.HoldsTraffic(&archive.Reader) {
		_ = archive.Close()
		return fmt.Errorf("%w; unpack it and pass the captures inside", har.ErrNoTraffic)
	}
	closeFile := s.close
	s.archive, s.close = &archive.Reader, func() error { return errors.Join(archive.Close(), closeFile()) }
	return nil
}

// isTrace reports whether a file is Playwright's trace.zip, or a HAR that it
// zipped. The name counts too, since its HTML report holds a copy of each trace.
func isTrace(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	if !strings.HasSuffix(name, ".zip") || !strings.Contains(name, "trace") && !strings.HasSuffix(name, ".har.zip") {
		return false
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		// One that a dying run left unfinished is to be reported, not passed over.
		return name == "trace.zip" && !errors.Is(err, os.ErrNotExist)
	}
	defer func() { _ = archive.Close() }()
	return har.HoldsTraffic(&archive.Reader)
}
