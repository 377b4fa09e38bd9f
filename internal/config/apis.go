package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"retrylint/provider"
)

func (r *reader) api(node *yaml.Node) {
	scope := oneOf("scope", map[string]provider.Scope{
		"host": provider.ScopeHost, "endpoint": provider.ScopeEndpoint, "resource": provider.ScopeResource,
	})
	var a api
	ok := r.mapping(node, keys{
		"name":           func(node *yaml.Node) { a.Name = r.text(node) },
		"host":           func(node *yaml.Node) { a.Serves = MatchHost(r.texts(node, hostGlob)) },
		"throttle":       each(func(node *yaml.Node) { a.Throttles = append(a.Throttles, r.match(node)) }),
		"permanent":      each(func(node *yaml.Node) { a.Permanent = append(a.Permanent, r.match(node)) }),
		"wait":           each(func(node *yaml.Node) { a.Waits = append(a.Waits, r.wait(node)) }),
		"scope":          func(node *yaml.Node) { a.Scope = r.scalar(node, scope) },
		"volatile":       func(node *yaml.Node) { a.volatile = r.texts(node, parameterName) },
		"safe-to-repeat": func(node *yaml.Node) { a.SafeToRepeat = MatchPath(r.texts(node, PathGlob)) },
	})
	if ok && a.Serves == nil {
		r.fail(node, "an API needs a host")
	}
	r.config.apis = append(r.config.apis, a)
}

func (r *reader) placeKeys(place *provider.Place) keys {
	return keys{
		"header": func(node *yaml.Node) { place.Header = strings.ToLower(r.scalar(node, parameterName)) },
		"json":   func(node *yaml.Node) { place.JSON = jsonPath(r.text(node)) },
	}
}

func (r *reader) match(node *yaml.Node) (m provider.Match) {
	ok := r.mapping(node, r.placeKeys(&m.Place), keys{
		"status":   each(func(node *yaml.Node) { m.Statuses = append(m.Statuses, r.scalar(node, wholeNumber(200, 599))) }),
		"equals":   func(node *yaml.Node) { m.Equals = r.text(node) },
		"contains": func(node *yaml.Node) { m.Contains = r.text(node) },
	})
	byStatusAlone := m.Place == provider.Place{} && m.Equals == "" && m.Contains == ""
	switch {
	case !ok:
	case m.Header != "" && m.JSON != "":
		r.fail(node, "give header or json, not both")
	case byStatusAlone && len(m.Statuses) == 0:
		r.fail(node, "give a status, header, json or contains to match")
	case byStatusAlone && slices.Contains(m.Statuses, 200):
		r.fail(node, "status 200 alone would match every success: add header, json or contains")
	}
	return m
}

func (r *reader) wait(node *yaml.Node) (w provider.WaitPlace) {
	// The zero unit lets the value's form say which kind of time it is.
	unit := oneOf("unit", map[string]time.Duration{
		"milliseconds": time.Millisecond, "ms": time.Millisecond, "seconds": time.Second, "s": time.Second,
		"minutes": time.Minute, "duration": 0, "date": 0, "epoch": 0,
	})
	hasUnit := false
	ok := r.mapping(node, r.placeKeys(&w.Place), keys{
		"unit": func(node *yaml.Node) { w.Unit, hasUnit = r.scalar(node, unit), true },
	})
	switch {
	case ok && (w.Header == "") == (w.JSON == ""):
		r.fail(node, "a wait needs either header or json")
	case ok && !hasUnit:
		r.fail(node, "a wait needs a unit: seconds, milliseconds, minutes, duration, date or epoch")
	}
	return w
}

func parameterName(text string) (string, error) {
	if strings.ContainsAny(text, ", :") {
		return "", fmt.Errorf("%q is not a single name", text)
	}
	return text, nil
}

// jsonPath accepts the spelling of JSONPath and jq too: $.errors[0].code.
func jsonPath(text string) string {
	dotted := strings.NewReplacer("[", ".", "]", "").Replace(strings.TrimPrefix(text, "$."))
	return strings.TrimPrefix(dotted, ".")
}
