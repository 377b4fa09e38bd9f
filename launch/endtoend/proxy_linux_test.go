package endtoend

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A runningProxy is the proxy command. Its exports are in the user's file "exports".
type runningProxy struct {
	*exec.Cmd
	stdout strings.Builder
	// stderr is the rest of what it says, and stderrInput the other end of that pipe.
	stderr      *bufio.Reader
	stderrInput *os.File
}

func (u *user) startProxy(flags string) *runningProxy {
	u.needs("curl")
	output, input := u.pipe()
	p := &runningProxy{Cmd: u.shell("exec retrylint proxy --format json " + flags), stderr: bufio.NewReader(output), stderrInput: input}
	p.Stdout, p.Stderr = &p.stdout, input
	u.must(p.Start())
	var exports strings.Builder
	for !strings.HasSuffix(exports.String(), "\n\n") {
		line, err := p.stderr.ReadString('\n')
		if exports.WriteString(line); err != nil {
			u.Fatalf("%v after:\n%s", err, &exports)
		}
	}
	u.write("exports", exports.String())
	return p
}

// behindProxy runs a command line with the variables that the proxy printed.
func (u *user) behindProxy(line string) string {
	u.Helper()
	output, err := u.shell(". ./exports; " + line).CombinedOutput()
	if err != nil {
		u.Fatalf("%v in:\n%s", err, output)
	}
	return string(output)
}

func (u *user) end(p *runningProxy, signal os.Signal) (r result) {
	u.Helper()
	u.must(p.Process.Signal(signal))
	_ = p.Wait()
	r.code, r.output = p.ProcessState.ExitCode(), p.stdout.String()
	u.must(json.Unmarshal([]byte(r.output), &r))
	return r
}

const twoHastyCalls = "curl -sS https://api.example.com/$WORD https://api.example.com/$WORD"

func TestProxyShowsAFindingAtOnceAndReportsOnInterrupt(t *testing.T) {
	u := newUser(t)
	p := u.startProxy("--offline --listen 18080 --har saved.har")
	u.expect(result{}, "address", u.behindProxy("echo $HTTPS_PROXY"), "http://127.0.0.1:18080\n")
	u.behindProxy(twoHastyCalls)
	live, _ := p.stderr.ReadString('\n')
	r := u.end(p, os.Interrupt)
	u.expect(r, "announced in "+live, strings.Contains(live, "early-retry"), true)
	u.expect(r, "exit code", r.code, 1)
	u.expect(r, "method", r.Interception.Method, "variables")
	u.expect(r, "saved", u.report("retrylint analyze --format json saved.har").Summary.Throttled, 2)
	u.expect(r, "certificate removed", u.behindProxy(`test -e "$SSL_CERT_FILE" || echo gone`), "gone\n")
}

func TestProxyObeysSIGTERMWhenNobodyReadsItsErrors(t *testing.T) {
	u := newUser(t)
	p := u.startProxy("--offline")
	go func() { _, _ = io.WriteString(p.stderrInput, strings.Repeat("x", 1<<20)) }()
	u.behindProxy(twoHastyCalls)
	// The finding is then waiting to be written. Were it not, the test would only prove less.
	time.Sleep(time.Second)
	r := u.end(p, syscall.SIGTERM)
	u.expect(r, "exit code", r.code, 1)
}

func TestTargetIsAReverseProxy(t *testing.T) {
	u := newUser(t)
	p := u.startProxy("--scenario none --target https://api.example.com/v1")
	answer := u.behindProxy(`curl -sS --noproxy '*' "$RETRYLINT_URL/$WORD/a%2Fb|c?d"`)
	r := u.end(p, syscall.SIGTERM)
	u.expect(r, "answer", answer, `{"from":"origin"}`)
	u.expect(r, "arrivals", len(arrived("GET api.example.com /v1/"+u.word+"/a%2Fb|c?d ")), 1)

	r = u.run(`--target https://api.example.com -- sh -c 'curl -sS $RETRYLINT_URL/$WORD $RETRYLINT_URL/$WORD'`)
	u.expect(r, "exit code", r.code, 1)
	u.expectText(r, `"host": "api.example.com"`)
}

func TestPresetThrottlesItsOwnAPIAlone(t *testing.T) {
	u := newUser(t)
	u.needs("curl")
	r := u.run(`--offline --preset github-rate-limiting --limit 2 -- ` +
		`curl -s -w '\n%{http_code}\n' 'https://api.github.com/users/[1-3]' 'https://other.example.com/[1-3]'`)
	u.expect(r, "exchanges and throttles", r.Summary, "{3 1}")
	u.expectText(r, "\n403\n")
}

func TestDevProxyFileIsFollowed(t *testing.T) {
	u := newUser(t)
	u.needs("curl")
	u.write("devproxyrc.json", `{
		"urlsToWatch": ["https://api.example.com/*"],
		"plugins": [
			{"name": "GenericRandomErrorPlugin", "enabled": true, "configSection": "errors"},
			{"name": "LatencyPlugin", "enabled": true}
		],
		"errors": {"errorsFile": "errors.json", "rate": 100}
	}`)
	u.write("errors.json", `{"errors": [{
		"request": {"url": "https://api.example.com/*"},
		"responses": [{"statusCode": 429, "headers": [{"name": "Retry-After", "value": "7"}], "body": {"from": "the file"}}]
	}]}`)
	r := u.run("--devproxy devproxyrc.json -- " + twoHastyCalls + " https://other.example.com/$WORD")
	u.expect(r, "exit code", r.code, 1)
	u.expect(r, "passed through", r.Interception.PassedThrough, "[other.example.com]")
	u.expect(r, "arrivals", len(arrived(u.word)), 1)
	for _, text := range []string{"the file", "Retry-After: 7", "LatencyPlugin"} {
		u.expectText(r, text)
	}
}

func TestWrongFlagsOfTheProxyAreExplained(t *testing.T) {
	u := newUser(t)
	for line, want := range map[string]string{
		"run --intercept seccomp -- true":                         "auto, hooks, variables",
		"proxy --preset nothing":                                  "github-rate-limiting",
		"proxy --devproxy absent.json":                            "absent.json",
		"proxy --target api.example.com":                          "--target needs a base URL",
		"proxy --listen 8080":                                     "address already in use",
		"run --preset openai-throttling --scenario quota -- true": "only one of",
		"run -- ./client.py":                                      "permission denied",
	} {
		cmd := u.shell("exec retrylint " + line)
		output, _ := cmd.CombinedOutput()
		r := result{output: string(output)}
		u.expect(r, line, cmd.ProcessState.ExitCode(), 2)
		u.expectText(r, want)
	}
}
