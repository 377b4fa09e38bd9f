package config

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// FileName is the name under which the settings are looked for.
const FileName = ".retrylint.yaml"

const maxFileSize = 1 << 20

// Starter is a settings file that explains itself and changes nothing.
//
//go:embed starter.yaml
var Starter string

// Load reads the settings at path. With path "" it takes the nearest settings
// file from the working directory up to its repository's root, or else the defaults.
// The error lists every mistake in the file, each with its line.
func Load(path string, ruleIDs []string) (*Config, error) {
	if path == "" {
		if path = find(); path == "" {
			return &Config{ruleIDs: ruleIDs}, nil
		}
	}
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the settings: %w", err)
	}
	return parse(path, text, ruleIDs)
}

// find returns a path relative to the working directory, to keep messages short.
func find() string {
	dir, err := os.Getwd()
	if err != nil {
		return ""
	}
	// A relative path goes up through real directories, not through links.
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for up := "."; ; up, dir = filepath.Join(up, ".."), filepath.Dir(dir) {
		if name := FileIn(dir); name != "" {
			return filepath.Join(up, name)
		}
		if dir == filepath.Dir(dir) || isRepositoryRoot(dir) {
			return ""
		}
	}
}

// isRepositoryRoot also knows a Git worktree or submodule, whose .git is a file.
func isRepositoryRoot(dir string) bool {
	return slices.ContainsFunc([]string{".git", ".hg", ".jj", ".svn"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

// FileIn returns the name of a directory's own settings file, or "".
func FileIn(dir string) string {
	for _, name := range []string{FileName, ".retrylint.yml"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return name
		}
	}
	return ""
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s is over 1 MiB, too large to be a settings file", path)
	}
	return text, err
}

func parse(path string, text []byte, ruleIDs []string) (*Config, error) {
	r := reader{config: &Config{Path: path, ruleIDs: ruleIDs}}
	documents, err := parseYAML(text)
	if err != nil {
		return nil, syntaxError(path, text, err)
	}
	for i, document := range documents {
		if i > 0 {
			r.fail(document, "a second YAML document starts here: remove the --- above it")
			break
		}
		r.file(document)
	}
	if err := errors.Join(r.mistakes...); err != nil {
		return nil, err
	}
	return r.config, nil
}

// parseYAML returns the documents that are not empty.
func parseYAML(text []byte) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		// A full decode refuses repeated keys and aliases that loop or explode,
		// which makes the tree safe to walk.
		var content any
		if err := document.Decode(&content); err != nil {
			return nil, err
		}
		if content != nil {
			documents = append(documents, document.Content[0])
		}
	}
}

// syntaxError words the YAML parser's complaint like our own, and names the
// usual causes that it does not.
func syntaxError(path string, text []byte, err error) error {
	message := err.Error()
	if complaint, ok := errors.AsType[*yaml.LoadError](err); ok {
		if message = complaint.Message; complaint.Mark.Line > 0 {
			path = fmt.Sprintf("%s:%d", path, complaint.Mark.Line)
		}
		// A quote or bracket that is left open is noticed only further down.
		if began := complaint.ContextMark.Line; 0 < began && began < complaint.Mark.Line {
			message += fmt.Sprintf(" %s that starts on line %d", complaint.ContextMsg, began)
		}
	}
	switch {
	case bytes.Contains(text, []byte("\n\t")) && (strings.Contains(message, "cannot start any token") || strings.Contains(message, "tab")):
		message += " (indent with spaces, not tabs)"
	case strings.Contains(message, "alphabetic or numeric character"), strings.Contains(message, "unknown anchor"):
		message += ` (put a value that starts with * in quotes: "*.example.com")`
	case strings.Contains(message, "escape"), strings.Contains(message, "hexdecimal"):
		message += " (write a path with / or without double quotes)"
	}
	return fmt.Errorf("%s: not valid YAML: %s", path, message)
}
