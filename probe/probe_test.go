package probe_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"retrylint/internal/testenv"
)

func TestVerdicts(t *testing.T) {
	const sync = "probe --forward-writes --scenario "
	cases := map[string]func(*testing.T, *api){}
	for _, c := range []struct{ flags, program, bug, want, says string }{
		{sync + "retry-after --wait 1", "sync", "swallow", "1; retry-after fail dropped-request", "/records"},
		{sync + "retry-after --wait 1", "sync", "crash", "1; retry-after fail fails-on-throttle", "got through after a 429, but then failed"},
		{sync + "no-hint", "sync", "swallow", "1; no-hint fail dropped-request", "/records"},
		{sync + "outage", "sync", "endless", "1; outage fail unbounded-retries", "/status"},
		{
			sync + "outage,sustained --jobs 2 --path /items", "sync", "loop-429", "1; outage pass; sustained fail unbounded-retries",
			"after a 503, but not after a 429",
		},
		{sync + "retry-after,long-wait --jobs 2 --path /status", "sync", "cap", "1; retry-after pass; long-wait fail early-retry", "capped at 8"},
		{sync + "retry-after --wait 1 --path /status --fake-writes", "sync", "empty", "1; retry-after fail dropped-request", "without the body"},

		{sync + "unauthorized --path /items --fail-on warning", "sync", "sign-in-loop", "1; unauthorized fail", "auth-loop"},

		{"probe --scenario retry-after,long-wait --jobs 2", "get", "patient", "0; retry-after pass; long-wait untested", "that it was watched, of 90 s"},
		{"probe --scenario retry-after,long-wait --jobs 2", "get", "fixed", "1; retry-after pass; long-wait fail early-retry", "sleeps a fixed 3"},
		{"probe --scenario retry-after,retry-after-date --disable fails-on-throttle", "get", "no-dates", "1; retry-after pass; retry-after-date fail early-retry", "not as a date"},
		{"probe --scenario sustained", "health", "loop-429", "1; sustained fail unbounded-retries", "/health"},
		{"probe --scenario rate-limit --wait 1", "workers", "none", "0; rate-limit pass", ""},
		{"probe --scenario retry-after", "export", "drop", "3; retry-after untested", "declare the field volatile"},
		{"probe --scenario no-hint", "get", "twice", "1; no-hint fail fails-on-throttle", "no pause"},
		{"probe --scenario no-hint", "get", "spin", "1; no-hint fail missing-backoff", ""},
		{"probe --scenario no-hint", "get", "noise", "1; no-hint fail missing-backoff", ""},
		{"probe --scenario unavailable,outage,reset", "get", "quit", "1; unavailable fail fails-on-throttle; outage pass; reset pass", "gave up at once"},
		{"probe --scenario unavailable --disable fails-on-throttle", "get", "quit", "0; unavailable pass", ""},
		{"probe --provider stripe --scenario retry-after,no-hint", "get", "none", "0; retry-after skipped; no-hint pass", "stripe never sends this"},
		{"probe --scenario retry-after --path /absent", "get", "none", "3; retry-after untested", "matches --path"},
		{"probe --offline --scenario too-large", "many", "none", "0; too-large pass", "Left out: GET"},

		{"probe --offline --scenario retry-after --wait 1", "export", "drop", "1; retry-after fail dropped-request", "exited 0"},
		{"probe --offline --scenario retry-after --wait 1", "export", "carry", "0; retry-after pass", ""},
		{"probe --offline --scenario retry-after --wait 1", "export", "rebuild", "0; retry-after pass", ""},
		{"probe --scenario retry-after,no-hint --wait 1 --jobs 2", "poll", "none", "0; retry-after pass; no-hint pass", ""},
		{"probe --scenario retry-after --wait 1", "mirror", "none", "0; retry-after pass", "from a later request"},

		{"probe --offline --scenario hang-up --timeout 11", "listen", "storm", "1; hang-up fail reconnect-storm", "/events"},

		// Made-up pages are no use to the job, so only the wire is judged.
		{"probe --offline --scenario retry-after --wait 1", "sync", "none", "3; retry-after pass", `  | \x3a:error:: no page`},
		{"probe --offline --scenario too-large", "sync", "none", "3; too-large pass", `  | \x1b[2J`},
		{"probe --offline --scenario retry-after", "sync", "spin", "1; retry-after fail early-retry", ""},
	} {
		cases[c.program+" "+c.bug+" "+c.flags] = func(t *testing.T, a *api) {
			retrylint(t, a.command(c.flags, c.program, c.bug)...).check(t, c.want, c.says)
		}
	}
	sideBySide(t, cases)
}

// A command that does not end takes its control's whole time.
func TestServices(t *testing.T) {
	testenv.Long(t)
	sideBySide(t, map[string]func(*testing.T, *api){
		"an exporter that drops a batch": func(t *testing.T, a *api) {
			retrylint(t, a.command("probe --offline --scenario retry-after --wait 1 --timeout 20", "export", "drop-for-ever")...).
				check(t, "1; retry-after fail dropped-request", "carried on")
		},
		"a stream that backs off": func(t *testing.T, a *api) {
			retrylint(t, a.command("probe --offline --scenario hang-up", "listen", "none")...).check(t, "0; hang-up pass", "kept trying")
		},
	})
}

func TestWhatReachesTheAPI(t *testing.T) {
	const reads = "POST /oauth/token, GET /items, GET /items?page=2"
	const all = reads + ", POST /records, POST /records, PUT /status"
	cases := map[string]func(*testing.T, *api){}
	for _, c := range []struct{ flags, bug, want, says, reached string }{
		{
			"--forward-writes --jobs 12", "none", "0; retry-after pass; retry-after-date pass; long-wait pass; unavailable pass; no-hint pass; " +
				"outage pass; sustained pass; rate-limit pass; too-large pass; server-error pass; reset pass; unauthorized pass", "", all,
		},
		{"--scenario retry-after --wait 1", "none", "3; retry-after pass", "What lay beyond was not tested", reads},
		{"--scenario retry-after --wait 1", "swallow", "1; retry-after fail dropped-request", "--fake-writes", reads},
		{"--scenario retry-after --wait 1 --fake-writes", "none", "0; retry-after pass", "got a made-up success", reads},
		{"--scenario retry-after --wait 1 --forward-writes", "nonce", "3; retry-after pass", "that the control did not send was held: POST", all},
		{"--scenario retry-after --wait 1 --forward-writes --fake-writes", "nonce", "0; retry-after pass", "", all},
	} {
		cases[c.bug+" "+c.flags] = func(t *testing.T, a *api) {
			if retrylint(t, a.command("probe "+c.flags, "sync", c.bug)...).check(t, c.want, c.says); a.requests() != c.reached {
				t.Errorf("the API got %s", a.requests())
			}
		}
	}
	cases["a recording"] = checkRecording
	cases["a baseline"] = checkBaseline
	cases["state"] = checkState
	cases["a server"] = checkServer
	cases["a file that is deleted once sent"] = checkNothingIsLost
	sideBySide(t, cases)
}

func checkRecording(t *testing.T, a *api) {
	path := filepath.Join(t.TempDir(), "answers.har")
	write(t, path, "an earlier file that anyone may read")
	retrylint(t, a.command("run --scenario none --record", "sync", "none", path)...).check(t, "0")
	text, _ := os.ReadFile(path)
	info, _ := os.Stat(path)
	if strings.Contains(string(text), "CANARY") || os.PathSeparator == '/' && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v, and:\n%s", info.Mode(), text)
	}
	before := a.requests()
	retrylint(t, a.command("probe --scenario retry-after --wait 1 --replay", "sync", "none", path)...).check(t, "0; retry-after pass", "made 6 requests")
	if a.requests() != before {
		t.Errorf("the API got %s", a.requests())
	}
}

func checkBaseline(t *testing.T, a *api) {
	baseline, sarif := filepath.Join(t.TempDir(), "baseline.json"), filepath.Join(t.TempDir(), "out.sarif")
	const probe = "probe --scenario retry-after"
	retrylint(t, a.command(probe, "get", "quit", "--output", "sarif="+sarif)...).check(t, "1; retry-after fail fails-on-throttle")
	if text, _ := os.ReadFile(sarif); !strings.Contains(strings.ReplaceAll(string(text), " ", ""), `"ruleId":"fails-on-throttle"`) {
		t.Errorf("the SARIF has no result:\n%s", text)
	}
	retrylint(t, a.command(probe, "get", "quit", "--write-baseline", baseline)...).check(t, "0; retry-after pass")
	retrylint(t, a.command(probe, "get", "quit", "--baseline", baseline)...).check(t, "0; retry-after pass")
}

func checkState(t *testing.T, a *api) {
	testenv.Need(t, "sh")
	const probe = "probe --scenario retry-after --wait 1"
	dir := t.TempDir()
	retrylint(t, a.command(probe, "once", dir+"/a")...).check(t, "3; retry-after untested", "it keeps state", "--before")
	retrylint(t, a.command(probe, "keep", dir+"/b")...).check(t, "3; retry-after untested", "when it is run again", "--before")
	retrylint(t, a.command(probe, "get", "none", "--before", "exit 7")...).check(t, "2", "--before command failed: exit status 7")

	// The settings' command runs in their folder.
	program, _ := os.Executable()
	write(t, dir+"/settings.yaml", "probe:\n  command: ["+strconv.Quote(program)+", job, once, a, "+strconv.Quote(a.URL)+"]\n"+
		"  before: rmdir a\n  jobs: 2\n  offline: true\n  scenario: [too-large, reset]\n")
	retrylint(t, "probe", "--config", dir+"/settings.yaml", "--jobs", "1").check(t, "0; too-large pass; reset pass")
}

func checkServer(t *testing.T, a *api) {
	curl := testenv.Need(t, "curl")
	file := filepath.Join(t.TempDir(), "address")
	drive := "for i in 1 2 3 4 5 6 7 8 9; do test -s " + file + " || sleep 1; done; " + curl + " -sf --noproxy '*' http://$(cat " + file + ")"
	for bug, want := range map[string]string{"none": "0; retry-after pass", "quit": "1; retry-after fail fails-on-throttle"} {
		retrylint(t, "probe", "--offline", "--scenario", "retry-after", "--wait", "1", "--before", "rm -f "+file, "--drive", drive,
			"--", "env", "ADDRESS_FILE="+file, os.Args[0], "job", "serve", bug, a.URL).check(t, want, "its driver exited 0")
	}
}

func checkNothingIsLost(t *testing.T, a *api) {
	curl := testenv.Need(t, "curl")
	for _, c := range []struct{ flags, request, want, says string }{
		{"probe --scenario retry-after --wait 1", "--retry 1 -d @FILE " + a.URL + "/invoices", "3; retry-after pass", "A write was held"},
		{"run --offline --scenario none", a.URL + "/demo-1.pom", "3", "no answer to it can be made up"},
	} {
		file := filepath.Join(t.TempDir(), "invoice.json")
		write(t, file, "{}")
		script := strings.ReplaceAll(curl+" -sf -u admin:CANARY "+c.request+" && rm FILE", "FILE", file)
		retrylint(t, append(strings.Fields(c.flags), "--host", a.Listener.Addr().String(), "--", "sh", "-c", script)...).check(t, c.want, c.says)
		if _, err := os.Stat(file); err != nil || a.requests() != "" {
			t.Errorf("%s: %v, and the API got %q", c.flags, err, a.requests())
		}
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
