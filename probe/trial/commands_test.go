package trial_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"retrylint/internal/cli"
)

const canary = "CANARY0SECRET0123456789"

// TestMain lets the test binary double as the program under test.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "client" {
		os.Exit(client(os.Args[2]))
	}
	os.Exit(m.Run())
}

func client(habit string) int {
	fmt.Println("the client's own output")
	roots := x509.NewCertPool()
	if bundle, _ := os.ReadFile(os.Getenv("SSL_CERT_FILE")); habit != "distrustful" {
		roots.AppendCertsFromPEM(bundle)
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots}}
	code := call(transport, http.MethodGet, habit)
	if habit == "sleeper" {
		time.Sleep(time.Minute)
	}
	if habit == "reader" && code == 0 {
		return call(transport, http.MethodPost, "quitter")
	}
	return code
}

func call(transport *http.Transport, method, habit string) int {
	attempts := map[string]int{"polite": 3, "reader": 3, "hasty": 3, "endless": 1000, "quitter": 1, "sleeper": 1, "distrustful": 1}[habit]
	for attempt := 1; attempt <= attempts; attempt++ {
		request, _ := http.NewRequest(method, "https://api.test/items?api_key="+canary, nil)
		request.Header.Set("Authorization", "Bearer "+canary)
		response, err := transport.RoundTrip(request)
		if err != nil {
			return 1
		}
		// Left unread, it may make the transport dial a spare connection, as a second caller would.
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
		if response.StatusCode == http.StatusOK {
			return 0
		}
		if hint, _ := strconv.Atoi(response.Header.Get("Retry-After")); (habit == "polite" || habit == "reader") && attempt < attempts {
			time.Sleep(time.Duration(hint) * time.Second)
		}
	}
	return 1
}

type jsonReport struct {
	Findings  []struct{ Rule string }
	Scenarios []struct{ Name, Result string }
}

// retrylint returns "exit code, findings, scenarios" and all that was printed.
func retrylint(t *testing.T, args ...string) (verdict, output string) {
	var stdout, stderr bytes.Buffer
	code := cli.Run(args, strings.NewReader(""), &stdout, &stderr)
	output = stdout.String() + stderr.String()
	var report jsonReport
	if err := json.Unmarshal(stdout.Bytes(), &report); err != nil {
		t.Fatalf("%v in:\n%s", err, output)
	}
	if strings.Contains(output, canary) {
		t.Errorf("a secret was printed:\n%s", output)
	}
	if report.Scenarios != nil {
		return fmt.Sprint(code, report.Scenarios), output
	}
	return fmt.Sprint(code, report.Findings), output
}

func against(habit string, args ...string) []string {
	return append(args, "--offline", "--format=json", "--wait=1", "--", os.Args[0], "client", habit)
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct{ command, habit, want, says string }{
		{"run", "polite", "0 []", "the client's own output"},
		{"run", "hasty", "1 [{early-retry}]", ""},
		{"run", "quitter", "4 []", "exit status 1"},
		{"run", "absent", "3 []", "No request came through the proxy"},
		{"run", "distrustful", "3 []", "rejected the proxy's certificate for api.test"},
		{"run --host other.test", "polite", "3 []", "The client called api.test"},
		{"probe --scenario retry-after,rate-limit", "polite", "0 [{retry-after pass} {rate-limit untested}]", "then succeeded"},
		{"probe --scenario unavailable,quota,outage", "quitter", "1 [{unavailable fail} {quota pass} {outage pass}]", "gave up at once"},
		{"probe --scenario retry-after", "reader", "1 [{retry-after fail}]", "gave up at the first 429"},
		{"probe --scenario redirect", "quitter", "0 [{redirect pass}]", "did not follow it"},
		{"probe --scenario outage", "endless", "1 [{outage fail}]", "One call made"},
		{"probe --scenario retry-after --disable early-retry,fails-on-throttle", "hasty", "0 [{retry-after pass}]", "gave up after 3 attempts"},
		{"probe --scenario retry-after --timeout 3", "sleeper", "3 [{retry-after untested}]", "timed out"},
		{"run --provider stripe --scenario retry-after", "quitter", "0 []", "never sends this one: stripe"},
		{"run --provider stripe", "quitter", "4 []", "exit status 1"},
		{"run --path /other/*", "quitter", "0 []", ""},
		{"probe --scenario batch", "polite", "3 [{batch untested}]", "No scenario"},
		{"probe --scenario quota,outage", "absent", "3 [{quota untested} {outage untested}]", "not run"},
	} {
		t.Run(c.command+" "+c.habit, func(t *testing.T) {
			t.Parallel()
			if got, output := retrylint(t, against(c.habit, strings.Fields(c.command)...)...); got != c.want || !strings.Contains(output, c.says) {
				t.Errorf("got %s, want %s and %q in:\n%s", got, c.want, c.says, output)
			}
		})
	}
}

func TestQuotaAppliesOnlyToAnAPIKnownToHaveOne(t *testing.T) {
	for dialect, want := range map[string]bool{"generic": false, "github": false, "openai": true} {
		if got, _ := retrylint(t, against("quitter", "probe", "--provider", dialect)...); strings.Contains(got, "quota") != want {
			t.Errorf("%s: got %s", dialect, got)
		}
	}
}

func TestSavedTrafficLintsTheSameAndNothingElseIsLeft(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	path := filepath.Join(dir, "traffic.har")
	live, _ := retrylint(t, against("hasty", "run", "--har", path)...)
	if saved, _ := retrylint(t, "analyze", "--format=json", path); saved != live {
		t.Errorf("run gave %s, and its HAR %s", live, saved)
	}
	if text, _ := os.ReadFile(path); bytes.Contains(text, []byte(canary)) {
		t.Error("the HAR holds a secret")
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
}
