package endtoend

import (
	"strings"
	"testing"

	"retrylint/internal/testenv"
)

func forEachRedirection(t *testing.T, test func(u *user, intercept string)) {
	for _, intercept := range []string{"auto", "hooks"} {
		t.Run(intercept, func(t *testing.T) {
			u := newUser(t)
			u.needs("python3")
			test(u, "--intercept "+intercept)
		})
	}
}

func TestOtherProtocolsAreRelayedOrRefused(t *testing.T) {
	forEachRedirection(t, func(u *user, intercept string) {
		const mail = " -- python3 client.py mail api.example.com:" + mailPort + "/$WORD"
		r := u.run(intercept + " --offline" + mail)
		u.expect(r, "refused", r.Interception.Refused, "["+remote+":"+mailPort+"]")
		u.expect(r, "arrivals", arrived(u.word), "[]")

		// A proxy for HTTP is no way to a mail server.
		u.env = append(u.env, "HTTPS_PROXY=http://127.0.0.1:1")
		r = u.run(intercept + mail)
		u.expect(r, "relayed", r.Interception.Relayed, "["+remote+":"+mailPort+"]")
		u.expectText(r, "250 "+u.word)
	})
}

func TestLoopbackServicesKeepWorkingOffline(t *testing.T) {
	forEachRedirection(t, func(u *user, intercept string) {
		r := u.run(intercept + " --offline -- python3 client.py mail localhost:" + mailPort + "/$WORD")
		u.expectText(r, "250 "+u.word)
		u.expect(r, "listed", r.Interception.Loopback, "[127.0.0.1:"+mailPort+"]")

		r = u.run(intercept + " --offline --host localhost -- python3 client.py mail localhost:" + mailPort + "/$WORD")
		u.expectText(r, "250 "+u.word)

		r = u.run(intercept + " --offline -- python3 client.py http_client http://localhost:8080/$WORD")
		u.expect(r, "exchanges", r.Summary.Exchanges, 0)
		u.expectText(r, `{"from":"origin"}`)
	})
}

func TestALoopbackPortIsRedirectedWhenNamed(t *testing.T) {
	forEachRedirection(t, func(u *user, intercept string) {
		u.env = append(u.env, "NO_PROXY=localhost")
		r := u.run(intercept + " --host localhost:8080 -- python3 client.py http_client http://localhost:8080/$WORD")
		u.expect(r, "throttled", r.Summary.Throttled, 2)
		u.expect(r, "arrivals", arrived(u.word), "[]")
	})
}

func TestHostsPassedThroughAreNamed(t *testing.T) {
	forEachRedirection(t, func(u *user, intercept string) {
		const both = ` -- sh -c 'for url in https://other.example.com http://other.example.com:8080; do python3 client.py http_client $url/$WORD; done'`
		r := u.run(intercept + " --host api.example.com" + both)
		u.expect(r, "passed through", r.Interception.PassedThrough, "[other.example.com other.example.com:8080]")
		u.expect(r, "arrivals", len(arrived(u.word)), 4)

		u.env = append(u.env, "NO_PROXY=.example.com")
		r = u.run(intercept + both)
		u.expect(r, "passed through", r.Interception.PassedThrough, "[other.example.com other.example.com:8080]")
		u.expect(r, "arrivals", len(arrived(u.word)), 8)

		r = u.run(intercept + " --offline" + both)
		u.expect(r, "arrivals offline", len(arrived(u.word)), 8)
	})
}

func TestNoProxyIsKeptExceptForANamedHost(t *testing.T) {
	u := newUser(t)
	u.needs("curl")
	const local = ` -- sh -c 'echo "<$NO_PROXY>"; curl -sS http://localhost:8080/$WORD'`
	u.expect(result{}, "throttled without NO_PROXY", u.run("--intercept variables"+local).Summary.Throttled, 1)

	u.env = append(u.env, "NO_PROXY=localhost,other.example.com")
	r := u.run("--intercept variables" + local)
	u.expectText(r, "<localhost,other.example.com>\n"+`{"from":"origin"}`)

	r = u.run("--intercept variables --host localhost:8080" + local)
	u.expectText(r, "<other.example.com>")
	u.expect(r, "throttled", r.Summary.Throttled, 1)

	// Nothing would stop a client on its way to the other machine.
	u.expectText(u.run("--intercept variables --offline"+local), "<localhost>")
}

func TestTheClientsOwnAddressForAHostIsKept(t *testing.T) {
	u := newUser(t)
	u.needs("curl")
	r := u.run(`--scenario none -- curl -sS --noproxy '*' --resolve unlisted.example.com:443:` + remote + " https://unlisted.example.com/$WORD")
	u.expect(r, "exchanges", r.Summary.Exchanges, 1)
	u.expectText(r, `{"from":"origin"}`)
}

func TestDatagramsAreListed(t *testing.T) {
	u := newUser(t)
	u.needs("python3")
	send := func(flags, port string) result {
		return u.run(flags + " -- python3 client.py datagrams " + remote + ":" + port + "/")
	}
	r := send("", "8125")
	u.expect(r, "relayed", r.Interception.Relayed, "["+remote+":8125/udp]")
	u.expect(r, "sent", strings.Count(r.output, "sent\n"), 3)
	for flags, port := range map[string]string{"--offline": "8125", "": "443"} {
		r = send(flags, port)
		u.expect(r, "refused", r.Interception.Refused, "["+remote+":"+port+"/udp]")
		u.expect(r, "failures", strings.Count(r.output, "Network is unreachable"), 3)
	}
}

func TestFastOpenDoesNotSlipBy(t *testing.T) {
	u := newUser(t)
	u.needs("python3")
	r := u.run("--offline -- python3 client.py fast_open " + remote + ":80/$WORD")
	u.expectText(r, "Operation not supported")
	u.expect(r, "arrivals", arrived(u.word), "[]")
}

func TestAProgramThatHidesItsMemoryIsRefusedAndNamed(t *testing.T) {
	u := newUser(t)
	u.needs("python3")
	r := u.run("--offline -- python3 client.py not_dumpable http://" + remote + "/$WORD")
	u.expect(r, "exit code", r.code, 3)
	u.expectText(r, "The connections of python3 were refused")
	u.expect(r, "arrivals", arrived(u.word), "[]")
}

func TestARetryThatWithholdsItsBodyIsAFinding(t *testing.T) {
	u := newUser(t)
	u.needs("python3")
	r := u.run("--offline --scenario no-hint -- python3 client.py spent_file https://api.example.com/$WORD")
	u.expectText(r, `"rule": "empty-retry-body"`)
}

func TestNpmKeepsItsOwnCAFileAndTrustsOurs(t *testing.T) {
	testenv.Long(t)
	u := newUser(t)
	u.needs("npm")
	u.write(".npmrc", "update-notifier=false\nfetch-retries=0\ncafile="+originCertificate()+"\n")
	u.env = append(u.env, "SSL_CERT_FILE=", "NODE_EXTRA_CA_CERTS=")
	r := u.run("--host api.example.com -- sh -c 'for host in api other; do npm view --registry https://$host.example.com $WORD; done'")
	u.expect(r, "throttled", r.Summary.Throttled, 1)
	u.expect(r, "arrivals at the other host", len(arrived(u.word)), 1)
}
