package endtoend

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"retrylint/internal/testenv"
)

func (u *user) firstCode(r result) frame {
	u.Helper()
	if len(r.Findings) == 0 {
		u.Fatalf("no finding in:\n%s", r.output)
	}
	return r.Findings[0].Code
}

func TestFindingsLandOnTheLineThatSent(t *testing.T) {
	testenv.Long(t)
	more := []client{
		python("with_requests", "python3:requests"), python("httpx_async", "python3:httpx"),
		python("gathered", "python3:httpx"), python("pooled", "python3:requests"),
	}
	for _, c := range append(more, clients...) {
		if !c.hooked {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t)
			u.prepare(c)
			words := strings.Fields(c.command)
			file := words[len(words)-2]
			for _, rest := range []string{"auto https", "hooks https", "auto http"} {
				intercept, scheme, _ := strings.Cut(rest, " ")
				r := u.run("--offline --intercept " + intercept + " -- " + c.command + " '" + scheme + "://api.example.com/a?b=c'")
				u.expect(r, rest, u.firstCode(r), u.lineOf(file, c.name))
			}
		})
	}
}

func TestFramesAndTheTestUnderPytest(t *testing.T) {
	testenv.Long(t)
	u := newUser(t)
	u.needs("python3:pytest")
	r := u.run("--offline -- python3 -m pytest -q suite")
	code := u.firstCode(r)
	u.expect(r, "line", code, u.lineOf("suite/test_orders.py", "first"))
	u.expect(r, "callers", code.Callers, []string{u.lineOf("suite/test_orders.py", "second"), u.lineOf("suite/test_orders.py", "third")})
	u.expect(r, "test", code.Test, "suite/test_orders.py::test_ordering")

	u.write(".retrylint.yaml", "sources:\n  api.example.com: named.py:9\n")
	r = u.run("--offline -- python3 -m pytest -q suite")
	u.expect(r, "line from the settings", u.firstCode(r), "named.py:9")
}

func TestFramesAndTheTestUnderVitest(t *testing.T) {
	testenv.Long(t)
	vitest, _ := filepath.Abs("../../.ci/tools/node_modules/.bin/vitest")
	testenv.Need(t, vitest)
	u := newUser(t)
	u.keepsRoot = true
	r := u.run("--offline -- " + vitest + " run --globals --dir suite")
	code := u.firstCode(r)
	u.expect(r, "line", code, u.lineOf("suite/orders.test.ts", "first"))
	u.expect(r, "callers", code.Callers, []string{u.lineOf("suite/orders.test.ts", "second")})
	u.expect(r, "test", code.Test, "orders > are placed")
}

func TestAServerGetsJustWhatItWouldWithoutUs(t *testing.T) {
	for _, c := range []client{python("http_client", ""), node("fetch")} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t)
			u.prepare(c)
			for _, origin := range []string{"https://api.example.com", "https://other.example.com", "http://other.example.com", "http://127.0.0.1:8080"} {
				line := c.command + " " + origin + "/$WORD"
				u.must(u.shell(line).Run())
				r := u.run("--scenario none --host api.example.com -- " + line)
				all := arrived(u.word)
				// Connection is for one hop, and the proxy's own may be in HTTP/2.
				direct, hooked := strings.Replace(all[len(all)-3], "Connection:[keep-alive] ", "", 1), strings.Replace(all[len(all)-1], "Connection:[keep-alive] ", "", 1)
				u.expect(r, origin, hooked, direct)
			}
		})
	}
}

func TestTheUsersOwnStartUpCodeStillRuns(t *testing.T) {
	u := newUser(t)
	u.needs("python3", "node")
	u.write("own/sitecustomize.py", "print('own Python')\nMARK = 'own module'\n")
	u.write("own/preload.cjs", "console.log('own Node')\n")
	u.must(os.Mkdir(filepath.Join(u.dir, "with space"), 0o777))
	u.must(os.Chmod(filepath.Join(u.dir, "with space"), 0o777))
	u.env = append(u.env, "PYTHONPATH=own", "NODE_OPTIONS=--require ./own/preload.cjs", "TMPDIR="+u.dir+"/with space")
	r := u.run(`--offline -- sh -c 'python3 -c "import sitecustomize; print(sitecustomize.MARK)"; node client.mjs fetch https://api.example.com/'`)
	u.expectText(r, "own Python\nown module\nown Node\n")
	u.expect(r, "line", u.firstCode(r), u.lineOf("client.mjs", "fetch"))
}

func TestAHookThatFailsBreaksNothing(t *testing.T) {
	for name, damage := range map[string]string{
		"no notes":       `rm "$RETRYLINT_HOOK_NOTES"`,
		"no router":      "export RETRYLINT_HOOK_ROUTER=1",
		"broken sources": `cd "${RETRYLINT_HOOK_NOTES%/*}"; echo "(" | tee python/retrylint_frames.py node/callsites.cjs; cd "$HOME"`,
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.needs("python3", "node")
			r := u.run("--scenario none -- sh -ec '" + damage + "; python3 client.py http_client $0; node client.mjs fetch $0' https://api.example.com/$WORD")
			u.expect(r, "exit code", r.code, 0)
			u.expect(r, "arrivals", len(arrived(u.word)), 4)
		})
	}
}

func TestTheFixFitsWhoRetries(t *testing.T) {
	testenv.Long(t)
	for way, want := range map[string]bool{"with_requests": false, "urllib3_retry": true} {
		t.Run(way, func(t *testing.T) {
			u := newUser(t)
			u.needs("python3:requests")
			r := u.run("--offline -- python3 client.py " + way + " https://api.example.com/")
			u.firstCode(r)
			u.expect(r, "the fix names urllib3", strings.Contains(r.Findings[0].Fix, "urllib3"), want)
		})
	}
}
