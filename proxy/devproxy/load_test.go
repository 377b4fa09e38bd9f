package devproxy

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"retrylint/provider"
	"retrylint/proxy/fault"
	"retrylint/proxy/mockapi"
	"retrylint/timeline"
	"retrylint/timeline/timelinetest"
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
	return loadAs(t, ".json", rc, other)
}

func loadAs(t testing.TB, ending, rc, other string) (*Plan, error) {
	dir := t.TempDir()
	for name, text := range map[string]string{"devproxyrc" + ending: rc, "other" + ending: other} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(dir, "devproxyrc"+ending), fault.Options{})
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
			{1, a + "fine", "429 3"}, {3, a + "fine", "429 3"}, {6, a + "fine", "pass"},
			{6, a + "slower", "529 7"}, {6, a + "fine", "pass"}, {6, "https://b.test/bad", "pass"},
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
		{strings.Replace(genericRC, "ERRORS", "erors", 1), "", `configSection "erors" is not in the file, which has "errors"`},
		{genericRC, "{}", "lists no errors"},
		{genericRC, `{"responses":[{"statusCode":42}]}`, "statusCode 42"},
		{genericRC, `{"responses":[{"body":"@absent.txt"}]}`, "absent.txt"},
	} {
		if _, err := load(t, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %q", err, c[2])
		}
	}
}

const yamlRC = `# Any case will do here too.
Plugins:
  - {name: GenericRandomErrorPlugin, enabled: true, configSection: errors}
urlsToWatch:
  - "!https://a.test/health"
  - https://a.test/*
errors: {errorsFile: other.yml, rate: 100}
`

const yamlErrors = `shared: &throttle
  statusCode: 429
  body: {1: one, until: 2027-01-02}
errors:
  - request: {url: "*"}
    responses:
      - <<: *throttle
        headers: [{name: Retry-After, value: 60}]
`

func TestYAML(t *testing.T) {
	plan, err := loadAs(t, ".yml", "\ufeff"+strings.ReplaceAll(yamlRC, "\n", "\r\n"), yamlErrors)
	if err != nil {
		t.Fatal(err)
	}
	if got := ask(plan, "https://a.test/x", 0) + ", " + ask(plan, "https://a.test/health", 0); got != "429 60, pass" {
		t.Error(got)
	}
	_, err = loadAs(t, ".yml", strings.ReplaceAll(yamlRC, `"`, ""), yamlErrors)
	if err == nil || !strings.Contains(err.Error(), "line 5: a value that starts with ! needs quotes") {
		t.Errorf("an exclusion without quotes: %v", err)
	}
}

func TestAFailedBatchFailsEveryItem(t *testing.T) {
	plan, err := load(t, `{"plugins":[{"name":"RetryAfterPlugin"},{"name":"GraphRandomErrorPlugin","configSection":"s","urlsToWatch":["*/$batch"]}],
		"urlsToWatch":["*"],"s":{"rate":100,"allowedErrors":[429]}}`, "")
	if err != nil {
		t.Fatal(err)
	}
	request := timelinetest.Request(provider.NewSet(), `POST graph.microsoft.com/v1.0/$batch||{"requests":[{"id":"1","method":"GET","url":"/me?$top=1"},
		{"id":"2","method":"GET","url":"users/7"},{"id":"3","method":"GET","url":"/sites","dependsOn":["1"]}]}`)
	reply := plan.Decide(fault.Request{Request: request, Responder: mockapi.For("", request), Now: time.Unix(1000, 0)}).Reply
	if got := fmt.Sprint(reply.Status, gjson.GetBytes(reply.Body, "responses.#.status")); got != "200 [429,429,424]" {
		t.Error(got)
	}
	for address, want := range map[string]string{"me/events": "429 5", "users": "429 5", "sites": "pass"} {
		if got := ask(plan, "https://graph.microsoft.com/v1.0/"+address, 1); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(false, genericRC, genericErrorsFile)
	f.Add(true, yamlRC, yamlErrors)
	f.Fuzz(func(t *testing.T, isYAML bool, rc, other string) {
		if plan, err := loadAs(t, map[bool]string{false: ".json", true: ".yml"}[isYAML], rc, other); err == nil {
			plan.Watches("a.test")
			ask(plan, "https://a.test/slow", 0)
		}
	})
}
