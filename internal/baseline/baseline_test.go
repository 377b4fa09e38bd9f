package baseline

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"retrylint/analyze"
)

const fixture = "testdata/version-1.json"

func finding(rule string, level analyze.Level, host, path string) analyze.Finding {
	return analyze.Finding{Rule: rule, Level: level, Confidence: analyze.Certain, Endpoint: analyze.Endpoint{Method: "GET", Host: host, Path: path}}
}

func TestWriteIsSortedAndMatchesVersion1(t *testing.T) {
	doubtful := finding("quota-retry", analyze.Error, "api.test", "/")
	doubtful.Confidence = analyze.Possible
	var got bytes.Buffer
	err := Of([]analyze.Finding{
		finding("missing-jitter", analyze.Warning, "127.0.0.1:4001", "/items"),
		finding("early-retry", analyze.Error, "api.test:8443", "/users/{id}"),
		finding("missing-jitter", analyze.Warning, "localhost:4002", "/items"),
		doubtful,
	}).Write(&got)
	want, _ := os.ReadFile(fixture)
	if err != nil || got.String() != string(want) {
		t.Errorf("got %s, %v", &got, err)
	}
}

func TestOnlyKnownFaultsAreTakenOut(t *testing.T) {
	baseline, err := Load(fixture)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		finding analyze.Finding
		known   int
	}{
		"same":                {finding("early-retry", analyze.Error, "api.test:8443", "/users/{id}"), 1},
		"masked id":           {finding("early-retry", analyze.Error, "api.test:8443", "/users/REDACTED"), 1},
		"other loopback port": {finding("missing-jitter", analyze.Warning, "[::1]:9", "/items"), 1},
		"other remote port":   {finding("early-retry", analyze.Error, "api.test", "/users/{id}"), 0},
		"other level":         {finding("missing-jitter", analyze.Error, "localhost", "/items"), 0},
		"other rule":          {finding("quota-retry", analyze.Error, "api.test:8443", "/users/{id}"), 0},
		"other path":          {finding("early-retry", analyze.Error, "api.test:8443", "/users"), 0},
	} {
		result := analyze.Result{
			Findings:  []analyze.Finding{c.finding},
			Endpoints: []analyze.EndpointSummary{{Endpoint: c.finding.Endpoint, Findings: 1}},
		}
		known := baseline.Apply(&result)
		if left := 1 - c.known; known != c.known || len(result.Findings) != left || result.Endpoints[0].Findings != left {
			t.Errorf("%s: %d known, leaving %+v", name, known, result)
		}
	}
}

func TestBytesThatAreNotTextStillMatch(t *testing.T) {
	result := analyze.Result{Findings: []analyze.Finding{finding("early-retry", analyze.Error, "a.test", "/\xff")}}
	var stored bytes.Buffer
	if err := Of(result.Findings).Write(&stored); err != nil {
		t.Fatal(err)
	}
	if baseline, err := read(&stored); err != nil || baseline.Apply(&result) != 1 {
		t.Errorf("not matched: %v", err)
	}
}

func TestReadsWhatWindowsSaves(t *testing.T) {
	text, _ := os.ReadFile(fixture)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")))
	if baseline, err := read(bytes.NewReader(wide)); err != nil || len(baseline.known) != 2 {
		t.Errorf("got %v, %v", baseline, err)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		``:                "not a file made by",
		`{"log": {}}`:     "no version",
		"{\n<<<<<<< HEAD": "line 2: invalid character '<'",
		`{"version": 2}`:  "version 2",
		`{"version": 1, "faults": [{"level": "eror"}]}`: "fault 1: unknown level",
	} {
		if _, err := read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
