package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// A reader walks a YAML tree into a Config. It notes each mistake and goes on,
// so that one run shows them all.
type reader struct {
	config   *Config
	mistakes []error
}

// keys says how to read the value of each key of a mapping.
type keys map[string]func(*yaml.Node)

func (r *reader) fail(node *yaml.Node, message string) { r.report(node, errors.New(message)) }

func (r *reader) report(node *yaml.Node, err error) {
	const most = 20
	if len(r.mistakes) < most {
		r.mistakes = append(r.mistakes, fmt.Errorf("%s:%d: %w", r.config.Path, node.Line, err))
	}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// list returns the items of a sequence. One item may stand without brackets.
func list(node *yaml.Node) []*yaml.Node {
	switch node = resolve(node); {
	case node.Kind == yaml.SequenceNode:
		return node.Content
	case node.ShortTag() == "!!null":
		return nil
	}
	return []*yaml.Node{node}
}

// entries visits a mapping in order, after whatever it merges with "<<".
func (r *reader) entries(node *yaml.Node, visit func(key, value *yaml.Node)) {
	if node = resolve(node); node.Kind != yaml.MappingNode {
		if node.ShortTag() != "!!null" {
			r.fail(node, `expected lines of the form "key: value"`)
		}
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].ShortTag() == "!!merge" {
			for _, merged := range slices.Backward(list(pair[1])) {
				r.entries(merged, visit)
			}
		}
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].ShortTag() != "!!merge" {
			visit(resolve(pair[0]), resolve(pair[1]))
		}
	}
}

// mapping reads the keys of one or more sets, and reports whether all went
// well. Checks on the whole are skipped otherwise, as they would only repeat
// the mistake.
func (r *reader) mapping(node *yaml.Node, sets ...keys) (ok bool) {
	known, before := keys{}, len(r.mistakes)
	for _, set := range sets {
		maps.Copy(known, set)
	}
	r.entries(node, func(key, value *yaml.Node) {
		if read := known[key.Value]; read != nil {
			read(value)
		} else {
			r.report(key, unknown("key", key.Value, slices.Sorted(maps.Keys(known))))
		}
	})
	return len(r.mistakes) == before
}

// each makes a function that reads one item read a list of them.
func each(read func(*yaml.Node)) func(*yaml.Node) {
	return func(node *yaml.Node) {
		for _, item := range list(node) {
			read(item)
		}
	}
}

// text returns a scalar, or "" after noting a mistake.
func (r *reader) text(node *yaml.Node) string {
	node = resolve(node)
	text := strings.TrimSpace(node.Value)
	switch {
	case node.Kind != yaml.ScalarNode:
		r.fail(node, "expected a single value")
	case text == "" || node.ShortTag() == "!!null":
		r.fail(node, "the value is missing")
	default:
		return text
	}
	return ""
}

// texts returns a list of at least one scalar, each passed through check.
func (r *reader) texts(node *yaml.Node, check func(string) (string, error)) (texts []string) {
	if len(list(node)) == 0 {
		r.fail(node, "the value is missing")
	}
	for _, item := range list(node) {
		texts = append(texts, r.scalar(item, check))
	}
	return texts
}

// scalar reads one value with a parser.
func (r *reader) scalar[T any](node *yaml.Node, parse func(string) (T, error)) (value T) {
	text := r.text(node)
	if text == "" {
		return value
	}
	value, err := parse(text)
	if err != nil {
		r.report(node, err)
	}
	return value
}

func oneOf[T any](what string, choices map[string]T) func(string) (T, error) {
	return func(text string) (T, error) {
		choice, found := choices[strings.ToLower(text)]
		if !found {
			return choice, unknown(what, text, slices.Sorted(maps.Keys(choices)))
		}
		return choice, nil
	}
}

func wholeNumber(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		number, err := strconv.Atoi(text)
		if err != nil || number < least || number > most {
			return 0, fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
		}
		return number, nil
	}
}

func factor(text string) (float64, error) {
	if number, err := strconv.ParseFloat(text, 64); err == nil && number > 1 && number <= 1e6 {
		return number, nil
	}
	return 0, fmt.Errorf("%q is not a number above 1, such as 10 or 2.5", text)
}

// duration needs a unit, since a bare 50 could be seconds or milliseconds.
func duration(text string) (time.Duration, error) {
	const year = 365 * 24 * time.Hour
	length, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || length < 0 || length > year {
		return 0, fmt.Errorf("%q is not a length of time with a unit, such as 50ms, 1.5s or 2m", text)
	}
	return length, nil
}
