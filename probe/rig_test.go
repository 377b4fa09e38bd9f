package probe_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"retrylint/internal/cli"
)

const issuedToken, clientSecret = "CANARY0issued0token", "CANARY0client0secret"

// An api is a server of pages, which notes what reaches it.
type api struct {
	*httptest.Server
	mu   sync.Mutex
	seen []string
}

func newAPI(t *testing.T) *api {
	a := &api{}
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.seen = append(a.seen, r.Method+" "+r.RequestURI)
		w.Header().Set("Content-Type", "application/json")
		switch r.RequestURI {
		case "/oauth/token":
			fmt.Fprintf(w, `{"access_token":%q,"expires_in":3600}`, issuedToken)
		case "/items":
			fmt.Fprint(w, `{"name":"first","next":"/items?page=2"}`)
		default:
			fmt.Fprint(w, `{"name":"second"}`)
		}
	}))
	t.Cleanup(a.Close)
	return a
}

func (a *api) requests() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return strings.Join(a.seen, ", ")
}

// command is the arguments that probe a program of this binary with its bug.
func (a *api) command(flags, program, bug string, more ...string) []string {
	return slices.Concat(strings.Fields(flags), more, []string{"--host", a.Listener.Addr().String(), "--", os.Args[0], "job", program, bug, a.URL})
}

type outcome struct {
	// verdict is the exit code, and each row with its result and the rules of its errors.
	verdict, output string
}

func retrylint(t *testing.T, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := cli.Run(slices.Insert(args, 1, "--format=json"), strings.NewReader(""), &stdout, &stderr)
	o := outcome{fmt.Sprint(code), stdout.String() + stderr.String()}
	if strings.Contains(o.output, "CANARY") && args[0] == "probe" {
		t.Errorf("a secret was printed:\n%s", o.output)
	}
	var report struct {
		Scenarios []struct {
			Name, Result string
			Findings     []struct{ Rule, Level string }
		}
	}
	if err := json.Unmarshal(stdout.Bytes(), &report); err != nil && code != 2 {
		t.Fatalf("%v in:\n%s", err, o.output)
	}
	for _, row := range report.Scenarios {
		var rules []string
		for _, finding := range row.Findings {
			if finding.Level == "error" {
				rules = append(rules, finding.Rule)
			}
		}
		slices.Sort(rules)
		o.verdict += "; " + strings.Join(append([]string{row.Name, row.Result}, slices.Compact(rules)...), " ")
	}
	return o
}

func (o outcome) check(t *testing.T, verdict string, says ...string) {
	t.Helper()
	if o.verdict != verdict {
		t.Errorf("got %q, want %q in:\n%s", o.verdict, verdict, o.output)
	}
	for _, words := range says {
		if !strings.Contains(o.output, words) {
			t.Errorf("nothing says %q in:\n%s", words, o.output)
		}
	}
}

// slots keeps the probes from starving one another.
var slots = make(chan struct{}, 16)

// sideBySide runs many cases that mostly wait at once, whatever -parallel says.
func sideBySide(t *testing.T, cases map[string]func(*testing.T, *api)) {
	t.Parallel()
	var group sync.WaitGroup
	for name, test := range cases {
		group.Go(func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			t.Run(name, func(t *testing.T) { test(t, newAPI(t)) })
		})
	}
	group.Wait()
}
