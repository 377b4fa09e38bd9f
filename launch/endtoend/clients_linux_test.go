package endtoend

import (
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"retrylint/internal/testenv"
)

// A client posts twice, with no pause, to the URL that follows its command.
type client struct {
	name, needs, build, command string
	// hooked says that the hooks redirect it. Its file has a line marked with its name.
	hooked bool
}

func python(way, needs string) client {
	return client{name: way, needs: "python3 " + needs, command: "python3 client.py " + way, hooked: true}
}

func node(way string) client {
	return client{name: way, needs: "node", command: "node client.mjs " + way, hooked: true}
}

var (
	curl     = client{name: "curl", needs: "curl", command: `sh -c 'curl -sS --noproxy "*" -H "Content-Type: application/json" -d {} $0 $0'`}
	goClient = client{name: "go", build: "CGO_ENABLED=0 go build -o client goclient/main.go", command: "./client"}
)

// directFetch is fetch as it behaves when it is not told to read the proxy variables.
var directFetch = client{name: "fetch", needs: "node", command: "env -u NODE_USE_ENV_PROXY node client.mjs fetch", hooked: true}

// clients all ignore the proxy variables, but for Node's plain fetch.
var clients = []client{
	curl, goClient,
	{name: "java", needs: "java javac", command: "java Client.java"},
	{name: "wget", needs: "wget", command: `sh -c 'wget --no-proxy -O- --header Content-Type:application/json --post-data {} $0 $0'`},
	{name: "php", needs: "php", command: "php client.php"},
	directFetch, node("fetch"), node("agent"), node("http2"),
	python("http_client", ""), python("bare_urllib3", "python3:urllib3"), python("with_httplib2", "python3:httplib2"),
	python("httpx_transport", "python3:httpx"), python("with_aiohttp", "python3:aiohttp"), python("on_uvloop", "python3:aiohttp python3:uvloop"),
}

func (u *user) prepare(c client) {
	u.needs(strings.Fields(c.needs)...)
	if c.build != "" {
		u.build(c.build)
	}
}

// expectSeen runs a client offline, at a name that leads to our server and at one that leads nowhere.
func (u *user) expectSeen(c client, intercept, method string) {
	u.Helper()
	for _, origin := range []string{"https://api.example.com", "https://unlisted.example.com:8443"} {
		r := u.run("--offline --scenario none --intercept " + intercept + " -- " + c.command + " " + origin + "/$WORD")
		u.expect(r, "exit code", r.code, 0)
		u.expect(r, "exchanges", r.Summary.Exchanges, 2)
		u.expect(r, "method", r.Interception.Method, method)
		u.expect(r, "writes that reached the server", arrived(u.word), "[]")
	}
}

func TestEveryClientIsSeenAndNoWriteEscapes(t *testing.T) {
	for _, c := range clients {
		t.Run(c.name, func(t *testing.T) {
			if c != curl {
				testenv.Long(t)
			}
			u := newUser(t)
			u.prepare(c)
			u.expectSeen(c, "auto", "seccomp")
			if c.hooked {
				u.expectSeen(c, "hooks", "hooks")
			}
		})
	}
}

// This also shows that the test above can fail.
func TestTheVariablesAloneMissAClientAndSaySo(t *testing.T) {
	u := newUser(t)
	u.prepare(curl)
	r := u.run("--offline --scenario none --intercept variables -- " + curl.command + " https://api.example.com/$WORD")
	u.expect(r, "exit code", r.code, 3)
	u.expect(r, "writes that reached the server", len(arrived(u.word)), 2)
	u.expectText(r, "could reach its server")

	r = u.run("--offline --scenario none --intercept variables -- curl -sS https://api.example.com/$WORD/polite")
	u.expect(r, "exchanges", r.Summary.Exchanges, 1)
	u.expect(r, "method", r.Interception.Method, "variables")
}

func TestClientsAreSeenUnderDockersProfile(t *testing.T) {
	testenv.Long(t)
	for _, c := range []client{curl, goClient, directFetch, python("with_aiohttp", "python3:aiohttp"), python("polled_first", "")} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t)
			u.prepare(c)
			u.without = unix.SYS_PIDFD_GETFD
			u.expectSeen(c, "auto", "seccomp")
		})
	}
}

func TestHooksStandInWhereSeccompCannotStart(t *testing.T) {
	for name, call := range map[string]int{"no filter": unix.SYS_SECCOMP, "no memory": unix.SYS_PROCESS_VM_READV} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			c := python("http_client", "")
			u.prepare(c)
			u.without = call
			u.expectSeen(c, "auto", "hooks")
			r := u.run("-- true")
			u.expectText(r, "Could not use seccomp: ")
		})
	}
}

func TestA32BitProgramIsSeen(t *testing.T) {
	testenv.Long(t)
	u := newUser(t)
	u.build("GOARCH=" + map[string]string{"amd64": "386", "arm64": "arm"}[runtime.GOARCH] + " " + goClient.build)
	if u.shell("./client").Run() != nil {
		t.Skip("this kernel runs no 32-bit program")
	}
	u.expectSeen(goClient, "auto", "seccomp")
}

func TestResolversThatCheckTheirServerAreAnswered(t *testing.T) {
	testenv.Long(t)
	for _, c := range []client{
		{name: "musl", needs: "musl-gcc", build: "musl-gcc -static -o resolve resolve.c", command: "./resolve"},
		{name: "c-ares", needs: "node", command: `node -e 'dns.resolve4(process.argv[1], (error, found) => console.log(error ?? found[0]))'`},
	} {
		for name, without := range map[string]int{"as usual": 0, "in Docker": unix.SYS_PIDFD_GETFD} {
			t.Run(c.name+" "+name, func(t *testing.T) {
				u := newUser(t)
				u.prepare(c)
				u.without = without
				u.expectText(u.run("--offline -- "+c.command+" unlisted.example.com"), "198.18.0.1\n")
			})
		}
	}
}

func TestManyConnectionsUnderAStormOfSignals(t *testing.T) {
	testenv.Long(t)
	u := newUser(t)
	u.prepare(goClient)
	r := u.run("--offline --scenario none -- ./client http://api.example.com/$WORD storm")
	u.expect(r, "exit code", r.code, 0)
	u.expect(r, "exchanges", r.Summary.Exchanges, 1200)
}

func TestSpareConnectionsAreNoRejection(t *testing.T) {
	testenv.Long(t)
	u := newUser(t)
	u.prepare(goClient)
	for range 5 {
		r := u.run("--offline --scenario none -- ./client https://api.example.com/$WORD burst")
		u.expect(r, "exit code", r.code, 0)
	}
}

func TestOnlineTrafficIsForwarded(t *testing.T) {
	for intercept, c := range map[string]client{"auto": curl, "hooks": python("http_client", "")} {
		t.Run(intercept, func(t *testing.T) {
			u := newUser(t)
			u.prepare(c)
			r := u.run("--scenario none --intercept " + intercept + " -- " + c.command + " https://api.example.com:8443/$WORD")
			u.expect(r, "exchanges", r.Summary.Exchanges, 2)
			u.expect(r, "arrivals", len(arrived("api.example.com:8443 /"+u.word)), 2)
			u.expectText(r, `{"from":"origin"}`)
		})
	}
}

func TestProbeUsesTheSameMethod(t *testing.T) {
	for intercept, method := range map[string]string{"auto": "seccomp", "hooks": "hooks"} {
		t.Run(intercept, func(t *testing.T) {
			u := newUser(t)
			u.needs("python3")
			r := u.report("retrylint probe --format json --offline --scenario retry-after --intercept " + intercept +
				" -- python3 client.py http_client https://api.example.com/$WORD")
			u.expect(r, "exit code", r.code, 1)
			u.expect(r, "method", r.Interception.Method, method)
			u.expect(r, "writes that reached the server", arrived(u.word), "[]")
		})
	}
}

func TestARejectedCertificateIsNotHiddenByAnotherClient(t *testing.T) {
	for _, c := range []client{
		{name: "curl", needs: "curl", command: "curl -sS https://api.example.com/$WORD; curl -sS --cacert $0"},
		{name: "node", needs: "node", command: "node client.mjs pinned"},
		{name: "asyncio", needs: "python3:aiohttp", command: "python3 client.py pinned"},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t)
			u.prepare(c)
			u.env = append(u.env, "PINNED="+originCertificate())
			r := u.run("--offline --scenario none -- sh -c '" + c.command + " https://api.example.com/$WORD; true' $PINNED")
			u.expect(r, "exit code", r.code, 3)
			u.expect(r, "exchanges", r.Summary.Exchanges, 1)
			u.expectText(r, "rejected the proxy's certificate for api.example.com")
		})
	}
}
