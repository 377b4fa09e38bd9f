package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"retrylint/analyze"
	"retrylint/timeline"
)

func (r *reader) file(node *yaml.Node) {
	var top layer
	r.mapping(node, r.layerKeys(&top), keys{
		"overrides": each(r.override),
		"ignore":    each(r.ignore),
		"sources":   func(node *yaml.Node) { r.entries(node, r.source) },
		"apis":      each(r.api),
		"probe":     r.probe,
	})
	r.config.layers = slices.Insert(r.config.layers, 0, top)
}

func (r *reader) override(node *yaml.Node) {
	var override layer
	if r.mapping(node, r.selectorKeys(&override.selector), r.layerKeys(&override)) && override.selectsAll() {
		r.fail(node, "an override needs a host or a path")
	}
	r.config.layers = append(r.config.layers, override)
}

func (r *reader) selectorKeys(s *selector) keys {
	return keys{
		"host": func(node *yaml.Node) { s.host = MatchHost(r.texts(node, hostGlob)) },
		"path": func(node *yaml.Node) { s.path = MatchPath(r.texts(node, PathGlob)) },
	}
}

func (r *reader) layerKeys(l *layer) keys {
	level := oneOf("level", map[string]analyze.Level{
		"error": analyze.Error, "warning": analyze.Warning, "note": analyze.Note, "off": analyze.Off,
		// Tools that rewrite YAML 1.1 turn off into false.
		"false": analyze.Off,
	})
	l.levels = map[string]analyze.Level{}
	return keys{
		"rules": func(node *yaml.Node) {
			r.entries(node, func(key, value *yaml.Node) { l.levels[r.scalar(key, r.ruleID)] = r.scalar(value, level) })
		},
		"thresholds": func(node *yaml.Node) { r.thresholds(node, l) },
	}
}

func (r *reader) thresholds(node *yaml.Node, l *layer) {
	type T = analyze.Thresholds
	const most = 1_000_000
	r.mapping(node, keys{
		"tolerance":             r.threshold(l, duration, func(t *T) *time.Duration { return &t.Tolerance }),
		"max-attempts":          r.threshold(l, wholeNumber(1, most), func(t *T) *int { return &t.MaxAttempts }),
		"max-backoff":           r.threshold(l, duration, func(t *T) *time.Duration { return &t.MaxBackoff }),
		"backoff-waits":         r.threshold(l, wholeNumber(2, most), func(t *T) *int { return &t.BackoffWaits }),
		"permanent-repeats":     r.threshold(l, wholeNumber(1, most), func(t *T) *int { return &t.PermanentRepeats }),
		"excessive-wait-factor": r.threshold(l, factor, func(t *T) *float64 { return &t.ExcessiveWaitFactor }),
	})
}

func (r *reader) threshold[V any](l *layer, parse func(string) (V, error), field func(*analyze.Thresholds) *V) func(*yaml.Node) {
	return func(node *yaml.Node) {
		value := r.scalar(node, parse)
		l.thresholds = append(l.thresholds, func(t *analyze.Thresholds) { *field(t) = value })
	}
}

func (r *reader) ignore(node *yaml.Node) {
	entry := ignore{line: node.Line}
	ok := r.mapping(node, r.selectorKeys(&entry.selector), keys{
		"rule":   func(node *yaml.Node) { entry.rules = r.texts(node, r.ruleID) },
		"method": func(node *yaml.Node) { entry.methods = r.texts(node, method) },
		"reason": func(node *yaml.Node) { entry.reason = strings.Join(strings.Fields(r.text(node)), " ") },
	})
	switch {
	case ok && entry.reason == "":
		r.fail(node, "an ignore needs a reason")
	case ok && entry.selectsAll() && len(entry.rules) == 0:
		r.fail(node, "an ignore needs a rule, method, host or path; this one would hide everything")
	}
	r.config.ignores = append(r.config.ignores, entry)
}

func (r *reader) source(key, value *yaml.Node) {
	r.config.sources = append(r.config.sources, source{r.scalar(key, endpoint), r.scalar(value, codeLocation)})
}

func (r *reader) ruleID(id string) (string, error) {
	if !slices.Contains(r.config.ruleIDs, id) {
		return "", UnknownRule(id, r.config.ruleIDs)
	}
	return id, nil
}

func method(text string) (string, error) {
	text = strings.ToUpper(text)
	if strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return "", fmt.Errorf("%q is not an HTTP method; write several as [GET, POST]", text)
	}
	return text, nil
}

func hostGlob(text string) (string, error) {
	if strings.ContainsAny(timeline.BareHost(text), "/, @") {
		return "", fmt.Errorf("%q is not a host such as api.example.com; write several as [a, b], and a path under path", text)
	}
	return text, nil
}

// PathGlob checks the form of a glob for MatchPath.
func PathGlob(text string) (string, error) {
	if !strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "**") || strings.ContainsAny(text, "? ") {
		return "", fmt.Errorf("%q is not a path such as /users/*: it starts with / and has no query", text)
	}
	return text, nil
}

// endpoint reads "POST api.example.com/orders", where each part is optional.
func endpoint(text string) (s selector, err error) {
	if verb, rest, found := strings.Cut(text, " "); found {
		if verb, err = method(verb); err != nil {
			return s, err
		}
		s.methods, text = []string{verb}, rest
	}
	host, path, hasPath := strings.Cut(timeline.BareHost(text), "/")
	if host != "" {
		s.host = MatchHost([]string{host})
		_, err = hostGlob(host)
	}
	if err == nil && (hasPath || strings.HasSuffix(text, "/")) {
		s.path = MatchPath([]string{"/" + path})
		_, err = PathGlob("/" + path)
	}
	return s, err
}

// codeLocation reads "src/client.py:42". The line is optional.
func codeLocation(text string) (timeline.CodeLocation, error) {
	file := strings.TrimPrefix(strings.ReplaceAll(text, `\`, "/"), "./")
	name, number, found := strings.CutLast(file, ":")
	if !found || strings.Contains(number, "/") {
		return timeline.CodeLocation{File: file, Line: 1}, nil
	}
	line, err := strconv.Atoi(number)
	if err != nil || line < 1 || name == "" || strings.Contains(name[strings.LastIndexByte(name, '/')+1:], ":") {
		return timeline.CodeLocation{}, fmt.Errorf("%q is not a file and line such as src/client.py:42", text)
	}
	return timeline.CodeLocation{File: name, Line: line}, nil
}
