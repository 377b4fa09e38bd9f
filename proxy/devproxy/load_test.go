package devproxy

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"retrylint/proxy/fault"
	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

const genericRC = `{
	// Comments, trailing commas, stale keys and any case are all allowed.
	"Plugins": [
		{"name": "RetryAfterPlugin", "enabled": true},
		{"name": "LatencyPlugin", "enabled": true},
		{"name": "MockResponsePlugin", "enabled": false},
		{"name": "GenericRandomErrorPlugin", "enabled": true, "configSection": "ERRORS"},
	],
	"urlsToWatch": ["!https://a.test/health*", "https://A.test/*"],
	"errors": {"errorsFile": "other.json", "rate": 100, "retryAfterInSeconds": 3},
	"labelMode": "text",
} // end`

const genericErrorsFile = `{"errors": [
	{"request": {"url": "https://a.test/slow", "method": "GET"}, "responses": [{"statusCode": 429, "headers": [{"name": "retry-after", "value": "@dynamic"}]}]},
	{"request": {"url": "*/slower"}, "responses": [{"statusCode": 529, "headers": [{"name": "Retry-After", "value": "@dynamic=7"}]}]},
	{"request": {"url": "*/health"}, "responses": [{"statusCode": 500}]},
	{"request": {"url": "*/bad"}, "responses": [{}]}
]}`

func load(t testing.TB, rc, other string) (*Plan, error) {
	dir := t.TempDir()
	for name, text := range map[string]string{"devproxyrc.json": rc, "other.json": other} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(dir, "devproxyrc.json"), fault.Options{})
}

func ask(plan *Plan, address string, second int) string {
	u, _ := url.Parse(address)
	request := &timeline.Request{Method: "GET", Scheme: u.Scheme, Host: u.Host, Target: u.RequestURI()}
	d := plan.Decide(fault.Request{Request: request, Responder: mockapi.For("", request), Now: time.Unix(int64(1000+second), 0)})
	if d.Reply == nil {
		return strings.TrimSpace("pass " + d.Header.Get("RateLimit-Remaining") + " " + d.Header.Get("RateLimit-Reset"))
	}
	return strings.TrimSpace(fmt.Sprint(d.Reply.Status, " ", d.Reply.Header.Get("Retry-After")))
}

func TestPlugins(t *testing.T) {
	type step struct {
		second    int
		url, want string
	}
	only := func(plugin, settings string) string {
		return `{"plugins":[{"name":"` + plugin + `","configSection":"s","urlsToWatch":["https://*"]}],"s":{` + settings + `}}`
	}
	const a = "https://a.test/"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(genericRC)
	for name, c := range map[string]struct {
		rc, other string
		steps     []step
	}{
		"generic": {genericRC, genericErrorsFile, []step{
			{0, a + "fine", "pass"}, {0, a + "health", "pass"}, {0, a + "bad", "400"}, {0, a + "slow", "429 3"},
			{1, a + "fine", "429 2"}, {3, a + "fine", "pass"}, {3, a + "slower", "529 7"}, {3, "https://b.test/bad", "pass"},
		}},
		"UTF-16 and the old layout": {wide, "\ufeff" + `{"responses":[{"statusCode":503}]}`, []step{{0, a, "503"}}},
		"window": {only("RateLimitingPlugin", `"rateLimit":6,"warningThresholdPercent":50,"resetTimeWindowSeconds":10`), "", []step{
			{0, a, "pass"}, {1, a, "pass 2 9"}, {2, "https://b.test/", "pass 0 8"}, {3, a, "429 7"}, {10, a, "pass"},
		}},
		"custom window": {
			only("RateLimitingPlugin", `"rateLimit":2,"resetFormat":"UtcEpochSeconds","whenLimitExceeded":"Custom","customResponseFile":"other.json"`),
			`{"statusCode":403}`, []step{{0, a, "pass 0 1060"}, {1, a, "403"}},
		},
		"graph": {only("GraphRandomErrorPlugin", `"rate":100,"allowedErrors":[429]`), "", []step{{0, "https://graph.microsoft.com/v1.0/me", "429 5"}}},
		"never": {only("GraphRandomErrorPlugin", `"rate":0`), "", []step{{0, "https://graph.microsoft.com/v1.0/me", "pass"}}},
	} {
		plan, err := load(t, c.rc, c.other)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, s := range c.steps {
			if got := ask(plan, s.url, s.second); got != s.want {
				t.Errorf("%s: %s at %d s: got %q, want %q", name, s.url, s.second, got, s.want)
			}
		}
	}
}

func TestScopeAndSkippedPlugins(t *testing.T) {
	plan, err := load(t, genericRC, genericErrorsFile)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(plan.Skipped, plan.Watches("a.test"), plan.Watches("b.test")); got != "[LatencyPlugin] true false" {
		t.Error(got)
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for _, c := range [][3]string{
		{"<html>", "", "is not JSON"},
		{`{"plugins":[{"name":"LatencyPlugin"}]}`, "", "enables no plugin"},
		{`{"plugins":[{"name":"RetryAfterPlugin"}]}`, "", "no urlsToWatch"},
		{genericRC, "{}", "lists no errors"},
		{genericRC, `{"responses":[{"statusCode":42}]}`, "statusCode 42"},
		{genericRC, `{"responses":[{"body":"@absent.txt"}]}`, "absent.txt"},
	} {
		if _, err := load(t, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %q", err, c[2])
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(genericRC, genericErrorsFile)
	f.Fuzz(func(t *testing.T, rc, other string) {
		if plan, err := load(t, rc, other); err == nil {
			plan.Watches("a.test")
			ask(plan, "https://a.test/slow", 0)
		}
	})
}
