package devproxy

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// resolve finds a file that a configuration in dir names, in either system's spelling.
func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, strings.ReplaceAll(name, `\`, "/"))
}

// readFile decodes a file into each target. It is YAML if its name says so, and
// otherwise JSON that may have comments.
func readFile(path string, targets ...any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if ending := strings.ToLower(filepath.Ext(path)); ending == ".yaml" || ending == ".yml" {
		if text, err = yamlToJSON(text); err != nil {
			return fmt.Errorf("%s is not YAML: %s", path, strings.TrimPrefix(err.Error(), "yaml: "))
		}
	}
	// A comment on the last line needs its line feed.
	if text, err = hujson.Standardize(append(text, '\n')); err != nil {
		return fmt.Errorf("%s is not JSON: %w", path, err)
	}
	for _, target := range targets {
		if err := json.Unmarshal(text, target); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func yamlToJSON(text []byte) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	if err := fitForJSON(&document); err != nil {
		return nil, err
	}
	var value any
	if err := document.Decode(&value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// fitForJSON keeps keys and dates as the text that was written.
func fitForJSON(node *yaml.Node) error {
	if strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!") {
		// An excluded URL would otherwise be read as a tag on nothing.
		return fmt.Errorf("line %d: a value that starts with ! needs quotes", node.Line)
	}
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Tag != "!!merge"
		if isKey || child.Tag == "!!timestamp" {
			child.Tag = "!!str"
		}
		if err := fitForJSON(child); err != nil {
			return err
		}
	}
	return nil
}

// A field is a header, or a filter on one.
type field struct {
	Name  string
	Value scalar
}

// A scalar is text that may have been written as a number or a boolean.
type scalar string

func (s *scalar) UnmarshalJSON(raw []byte) error {
	if strings.ContainsAny(string(raw[:1]), `"{[n`) {
		return json.Unmarshal(raw, (*string)(s))
	}
	*s = scalar(raw)
	return nil
}
