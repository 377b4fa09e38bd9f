// Package scripted runs test cases that list their traffic and its verdict as text.
package scripted

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"retrylint/analyze"
	"retrylint/provider"
	"retrylint/rules"
	"retrylint/timeline"
)

// Lint analyzes exchanges in the order of their answers, as a reader gives them.
func Lint(settings analyze.Settings, exchanges []*timeline.Exchange, notes ...timeline.Note) *analyze.Result {
	slices.SortStableFunc(exchanges, func(a, b *timeline.Exchange) int { return cmp.Compare(a.Received, b.Received) })
	analyzer := analyze.New(rules.All(), provider.NewSet(), settings)
	for _, note := range notes {
		analyzer.Note(note)
	}
	for _, exchange := range exchanges {
		analyzer.Exchange(exchange)
	}
	return analyzer.Finish()
}

// Run runs the cases in the archives that match a pattern. Beside its traffic
// (see parseLine), a case may have these lines:
//
//	want RULE...       every finding that it must have; a surplus one fails too
//	says WORDS         in a finding or the observed policy
//	denies WORDS       in neither
//	retries N          how many there are, or ? if that must be unknown
//	gap SECONDS        a hole in the capture
//	tolerance SECONDS  the setting
func Run(t *testing.T, pattern string) {
	files, _ := filepath.Glob(pattern)
	if len(files) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range archive.Files {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".txt")+"/"+c.Name, func(t *testing.T) { parseCase(t, string(c.Data)).check(t) })
		}
	}
}

type testCase struct {
	exchanges []*timeline.Exchange
	notes     []timeline.Note
	settings  analyze.Settings

	want, says, denies []string
	retries            string
}

func parseCase(t *testing.T, script string) (c testCase) {
	for line := range strings.Lines(script) {
		switch word, rest, _ := strings.Cut(strings.TrimSpace(line), " "); word {
		case "", "#":
		case "want":
			c.want = append(c.want, strings.Fields(rest)...)
		case "says":
			c.says = append(c.says, rest)
		case "denies":
			c.denies = append(c.denies, rest)
		case "retries":
			c.retries = rest
		case "gap":
			c.notes = append(c.notes, timeline.Note{Kind: timeline.Gap, At: timeline.At(Epoch.Add(seconds(t, rest)))})
		case "tolerance":
			tuning := analyze.Tuning{Thresholds: analyze.DefaultThresholds()}
			tuning.Tolerance = seconds(t, rest)
			c.settings.Tune = func(string, string) analyze.Tuning { return tuning }
		default:
			c.exchanges = append(c.exchanges, parseLine(t, word+" "+rest)...)
		}
	}
	return c
}

func (c testCase) check(t *testing.T) {
	result := Lint(c.settings, c.exchanges, c.notes...)
	var got, text []string
	for _, f := range result.Findings {
		got = append(got, f.Rule)
		text = append(text, strings.Join([]string{f.Level.String(), f.Confidence.String(), f.Message, f.Cause, f.Fix}, " "))
	}
	for _, endpoint := range result.Endpoints {
		text = append(text, endpoint.Policy)
	}
	all := strings.Join(text, "\n")
	slices.Sort(got)
	slices.Sort(c.want)
	if !slices.Equal(got, c.want) {
		t.Errorf("got %v, want %v\n%s", got, c.want, all)
	}
	if got := retriesOf(result); c.retries != "" && got != c.retries {
		t.Errorf("got %s retries, want %s", got, c.retries)
	}
	for _, words := range c.denies {
		if strings.Contains(all, words) {
			t.Errorf("%q is in\n%s", words, all)
		}
	}
	for _, words := range c.says {
		if !strings.Contains(all, words) {
			t.Errorf("nothing says %q in\n%s", words, all)
		}
	}
}

func retriesOf(result *analyze.Result) string {
	total := 0
	for _, endpoint := range result.Endpoints {
		if endpoint.Ambiguous {
			return "?"
		}
		total += endpoint.Retries
	}
	return strconv.Itoa(total)
}
