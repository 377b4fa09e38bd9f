package config

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"retrylint/analyze"
	"retrylint/provider"
	"retrylint/timeline"
)

var ruleIDs = []string{"early-retry", "missing-jitter", "missing-backoff", "unsafe-retry"}

// example is the starter with every setting switched on.
var example = regexp.MustCompile(`(?m)^# `).ReplaceAllString(Starter, "")

func mustParse(t *testing.T, text string) *Config {
	t.Helper()
	config, err := parse("f.yaml", []byte(text), ruleIDs)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestStarterChangesNothingAndShowsTheDefaults(t *testing.T) {
	for _, text := range []string{"", "---\n", "rules:\nignore:\n", Starter} {
		if got := mustParse(t, text).tune("a", "/"); got.Thresholds != analyze.DefaultThresholds() || len(got.Levels) > 0 {
			t.Errorf("%.20q: %+v", text, got)
		}
	}
	if got := mustParse(t, example).tune("a", "/").Thresholds; got != analyze.DefaultThresholds() {
		t.Errorf("the starter shows %+v", got)
	}
}

func TestLayers(t *testing.T) {
	config := mustParse(t, `
overrides:
  - host: "*.corp"
    thresholds: &slow {max-attempts: 30, tolerance: 1.5 s}
    rules: {early-retry: note}
  - path: [/jobs/**, "/users/{id}"]
    thresholds: {max-attempts: 99, <<: *slow}
rules: {missing-jitter: off, early-retry: Warning, unsafe-retry: error}
thresholds: {max-attempts: 5}
`)
	if err := config.Switch([]string{"missing-jitter", "early-retry"}, []string{"unsafe-retry"}); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		host, path string
		attempts   int
		tolerance  time.Duration
		early      analyze.Level
	}{
		{"a.test", "/users/1/posts", 5, 50 * time.Millisecond, analyze.Warning},
		{"a.corp:8443", "/jobsite", 30, 1500 * time.Millisecond, analyze.Note},
		{"a.corp", "/jobs", 99, 1500 * time.Millisecond, analyze.Note},
		{"a.test", "/jobs/1/log", 99, 1500 * time.Millisecond, analyze.Warning},
		{"a.test", "/users/1", 99, 1500 * time.Millisecond, analyze.Warning},
	} {
		got := config.Settings().Tune(c.host, c.path)
		levels := map[string]analyze.Level{"early-retry": c.early, "unsafe-retry": analyze.Off}
		if got.MaxAttempts != c.attempts || got.Tolerance != c.tolerance || !reflect.DeepEqual(got.Levels, levels) {
			t.Errorf("%s%s: %+v", c.host, c.path, got)
		}
	}
}

func TestSwitchRefusesMistakes(t *testing.T) {
	config := mustParse(t, "")
	if err := config.Switch(nil, []string{"early-rety"}); err == nil || !strings.Contains(err.Error(), `did you mean "early-retry"`) {
		t.Errorf("got %v", err)
	}
	if config.Switch([]string{"early-retry"}, []string{"early-retry"}) == nil {
		t.Error("a rule was both enabled and disabled")
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"\nrule: {}":                                 `f.yaml:2: unknown key "rule": did you mean "rules"?`,
		"rules:\n  early_retry: off":                 `f.yaml:2: unknown rule "early_retry": did you mean "early-retry"?`,
		"rules:\n  early-retry: warn":                `did you mean "warning"?`,
		"rules:\n  early-retry:":                     "f.yaml:2: the value is missing",
		"rules: [early-retry]":                       `expected lines of the form "key: value"`,
		"thresholds: {maxAttempts: 3}":               `did you mean "max-attempts"?`,
		"thresholds: {tolerance: 50}":                "with a unit",
		"thresholds: {max-attempts: 0}":              "not a whole number from 1",
		"thresholds: {excessive-wait-factor: .nan}":  "not a number above 1",
		"overrides: [{rules: {}}]":                   "needs a host or a path",
		"overrides: [{host: []}]":                    "the value is missing",
		"overrides: [{host: a.test/v1}]":             "is not a host",
		"overrides: [{path: v1}]":                    "is not a path",
		"ignore: [{rule: early-retry}]":              "needs a reason",
		"ignore: [{reason: x}]":                      "would hide everything",
		"ignore:\n- method: GET, POST":               "write several as [GET, POST]",
		"sources: {a.test/x: 'a.py:x'}":              "not a file and line",
		"apis: [{name: x}]":                          "needs a host",
		"apis: [{host: a, throttle: {status: 200}}]": "would match every success",
		"apis: [{host: a, wait: {header: w}}]":       "needs a unit",
		"apis: [{host: a, scope: galaxy}]":           "use one of endpoint, host, resource",
		"rules: {}\nrules: {}":                       `f.yaml:2: not valid YAML: mapping key "rules" already defined`,
		"rules:\n\tearly-retry: off":                 "indent with spaces",
		"overrides:\n- host: *.corp":                 "in quotes",
		"sources:\n  /a: \"src\\client.py:1\"":       "without double quotes",
		"rules:\n  a: \"off\n  b: off\n":             "quoted scalar that starts on line 2",
		"rules: &a {<<: *a}":                         "not valid YAML",
		"rules: {}\n---\nignore: []":                 "f.yaml:3: a second YAML document",
		"a: 1\nb: 2":                                 "\nf.yaml:2: unknown key \"b\"",
	} {
		if _, err := parse("f.yaml", []byte(text), ruleIDs); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestFileForms(t *testing.T) {
	encode := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(example)
		return text
	}
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(example, "\n", "\r\n"), "BOM": "\ufeff" + example,
		"UTF-16LE": encode(unicode.LittleEndian), "UTF-16BE": encode(unicode.BigEndian),
		"Latin-1 comment": "# caf\xe9\n" + example, "JSON": `{"rules": {"unsafe-retry": "error"}}`,
	} {
		path := filepath.Join(t.TempDir(), "settings")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if config, err := Load(path, ruleIDs); err != nil || config.tune("a", "/").Levels["unsafe-retry"] != analyze.Error {
			t.Errorf("%s: got %+v, %v", name, config, err)
		}
	}
}

func TestLoadSearchesUpward(t *testing.T) {
	root := t.TempDir()
	deep := filepath.Join(root, "a", "b")
	if err := os.MkdirAll(deep, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(root, FileName), []byte(example), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Chdir(deep)
	if config, err := Load("", ruleIDs); err != nil || config.Path != filepath.Join("..", "..", FileName) {
		t.Errorf("got %+v, %v", config, err)
	}
	if _, err := Load("absent.yaml", ruleIDs); err == nil {
		t.Error("a file that was named and is missing gave no error")
	}
}

func TestApply(t *testing.T) {
	config := mustParse(t, `
ignore:
  - {rule: early-retry, method: get, path: /users/42, reason: by sent path}
  - {rule: [missing-jitter], host: a.test, path: "/users/{user}", reason: by template}
  - {host: b.test, reason: gone}
  - {rule: unsafe-retry, reason: switched off}
sources:
  POST a.test/users/*: wrong.py:1
  GET https://a.test/users/{id}: .\src\users.py:7
  a.test: fallback.py
`)
	if err := config.Switch(nil, []string{"unsafe-retry"}); err != nil {
		t.Fatal(err)
	}
	users := analyze.Endpoint{Method: "GET", Host: "a.test:8080", Path: "/users/{id}"}
	result := analyze.Result{
		Endpoints: []analyze.EndpointSummary{{Endpoint: users, Findings: 3}},
		Findings: []analyze.Finding{
			{Rule: "early-retry", Endpoint: users, URL: "http://a.test:8080/users/42?x=1"},
			{Rule: "early-retry", Endpoint: users, URL: "http://a.test:8080/users/43"},
			{Rule: "missing-jitter", Endpoint: users},
		},
	}
	ignored, unused := config.Apply(&result)
	if ignored != 2 || !slices.Equal(unused, []string{"f.yaml:5: this ignore matched nothing (gone)"}) || result.Endpoints[0].Findings != 1 {
		t.Fatalf("ignored %d, unused %q, result %+v", ignored, unused, result)
	}
	if left := result.Findings[0]; !strings.HasSuffix(left.URL, "/43") || *left.Code != (timeline.CodeLocation{File: "src/users.py", Line: 7}) {
		t.Errorf("got %+v at %+v", left, left.Code)
	}
}

func TestDeclaredAPI(t *testing.T) {
	config := mustParse(t, strings.ReplaceAll(example, "json: error.code", "json: $.errors[0].code"))
	exchange := timeline.Exchange{
		Request: timeline.Request{Method: "POST", Host: "billing.example.com", Target: "/v1/quotes"},
		Response: timeline.Response{Status: 400, Header: timeline.NewHeader("x-wait-ms", "250"),
			Body: timeline.Body{Data: []byte(`{"errors":[{"code":"TOO_FAST"}]}`)}},
	}
	got := config.Dialects().Read(&exchange)
	if s := got.Signal; s.Kind != provider.Throttled || s.Hint.Wait != 250*time.Millisecond || s.Scope != provider.ScopeHost ||
		s.Dialect != "Billing" || got.Effect != provider.Repeatable {
		t.Errorf("got %+v", got)
	}
	volatile := config.Settings().Volatile
	if !slices.Equal(volatile("billing.example.com"), []string{"attempt_id"}) || volatile("a.test") != nil {
		t.Error("the volatile names are not those of the API's host alone")
	}
}

func TestMatchHost(t *testing.T) {
	for _, c := range []struct {
		glob, host string
		want       bool
	}{
		{"API.test", "api.test:8443", true}, {"api.test", "api.test.evil", false},
		{"*.test", "a.b.test", true}, {"*.test", "test", false},
		{"api.test:8443", "api.test", false}, {"api.test:443", "api.test", true}, {"localhost:80??", "localhost:8080", true},
		{"https://api.test/", "api.test", true},
		{"[::1]", "[::1]:9", true}, {"::1", "[::1]", true}, {"[::1]:8", "[::1]:9", false},
	} {
		if got := MatchHost([]string{c.glob})(c.host); got != c.want {
			t.Errorf("%s on %s: %t", c.glob, c.host, got)
		}
	}
	if !MatchHost(nil)("a.test") {
		t.Error("no globs must match every host")
	}
}

func TestSuggest(t *testing.T) {
	for word, want := range map[string]string{
		"EarlyRetry": "early-retry", "jitter": "missing-jitter", "mising-backof": "missing-backoff", "banana": "", "": "",
	} {
		if got := suggest(word, ruleIDs); got != want {
			t.Errorf("%q: %q, want %q", word, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(example)
	f.Add("overrides: [&a {host: a, path: '/{x}/**'}, {<<: [*a]}]")
	f.Fuzz(func(t *testing.T, text string) {
		config, err := parse("f.yaml", []byte(text), ruleIDs)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f.yaml:") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		if tuning := config.tune("a", "/"); tuning.MaxAttempts < 1 || tuning.Tolerance < 0 {
			t.Errorf("accepted %+v", tuning)
		}
		config.volatile("a")
	})
}
