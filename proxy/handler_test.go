package proxy

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/proxy/replay"
	"retrylint/timeline"
)

func TestForwardsUnchangedAndRecords(t *testing.T) {
	for _, protocol := range []timeline.Protocol{timeline.HTTP1, timeline.HTTP2} {
		origin, options := newOrigin(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			w.Header()["Content-Type"] = nil
			w.WriteHeader(http.StatusTooManyRequests)
			fmt.Fprintf(w, "%s|%s|%s|%s", r.RequestURI, body, r.Header.Get("X-Forwarded-For"), r.Header.Get("Accept-Encoding"))
		})
		r := newRig(t, options)
		r.transport.ForceAttemptHTTP2 = protocol == timeline.HTTP2
		got := r.send("POST", origin.URL+"/a%2Fb?x=1;y=2", `{"n":1}`, "Content-Type", "application/json", "X-Forwarded-For", "client")
		const want = `/a%2Fb?x=1;y=2|{"n":1}|client|`
		equal(t, "body", got.body, want)
		equal(t, "content type", got.header.Get("Content-Type"), "")

		r.finish()
		e := r.exchanges[0]
		equal(t, "protocol", e.Protocol, protocol)
		equal(t, "URL", e.Request.URL(), origin.URL+"/a%2Fb?x=1;y=2")
		equal(t, "request body", string(e.Request.Body.Data), `{"n":1}`)
		equal(t, "response body", string(e.Response.Body.Data), want)
		equal(t, "times in order", 0 < e.Issued && e.Issued < e.Sent && e.Sent < e.Received && e.Received <= e.Finished, true)
	}
}

func TestWhatReachesTheServer(t *testing.T) {
	const asJSON = "application/json"
	for _, c := range []struct {
		name, scenario           string
		offline, fakeWrites      bool
		method, path, kind, body string
		status                   int
		forwarded                bool
	}{
		{"injected", "retry-after", false, false, "POST", "/items", asJSON, "{}", 429, false},
		{"sign-in", "retry-after", false, true, "POST", "/oauth/token", "", "", 202, true},
		{"preflight", "retry-after", false, true, "OPTIONS", "/items", "", "", 202, true},
		{"offline", "none", true, false, "GET", "/items", "", "", 200, false},
		{"offline sign-in", "retry-after", true, false, "POST", "/oauth/token", "", "", 200, false},
		{"write", "none", false, false, "POST", "/items", asJSON, "{}", 202, true},
		{"faked write", "none", false, true, "POST", "/items", asJSON, "{}", 200, false},
		{"faked delete", "none", false, true, "DELETE", "/items/1", "", "", 200, false},
		{"query", "none", false, true, "POST", "/graphql", asJSON, `{"query":"{ viewer { id } }"}`, 202, true},
		{"faked mutation", "none", false, true, "POST", "/graphql", asJSON, `{"query":"mutation { star }"}`, 200, false},
		{"faked unread mutation", "none", false, true, "POST", "/graphql", "multipart/form-data", "mutation", 200, false},
		{"batch of reads", "none", false, true, "POST", "/v1.0/$batch", asJSON, `{"requests":[{"id":"1","method":"GET","url":"/me"}]}`, 202, true},
		{"faked batch", "none", false, true, "POST", "/v1.0/$batch", asJSON, `{"requests":[{"id":"1","method":"DELETE","url":"/me"}]}`, 200, false},
		{"faked post that only looks like a read", "none", false, true, "POST", "/db/query", asJSON, `{"sql":"delete from t"}`, 200, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			var reached atomic.Bool
			origin, options := newOrigin(t, func(w http.ResponseWriter, _ *http.Request) {
				reached.Store(true)
				w.WriteHeader(http.StatusAccepted)
			})
			if options.Plan, options.Offline = planOf(t, c.scenario), c.offline; c.fakeWrites {
				options.Writes = FakeWrites
			}
			got := newRig(t, options).send(c.method, origin.URL+c.path, c.body, "Content-Type", c.kind)
			equal(t, "status", got.status, c.status)
			equal(t, "forwarded", reached.Load(), c.forwarded)
		})
	}
}

func TestRefusedUploadsAreToldApart(t *testing.T) {
	r := newRig(t, Options{Offline: true, Plan: planOf(t, "outage")})
	large := strings.Repeat("x", 3<<20)
	for _, body := range []string{large + "a", large + "a", large + "b"} {
		equal(t, "status", r.send("PUT", "https://api.test/file", body).status, 503)
	}
	r.finish()
	equal(t, "same body", r.exchanges[0].Request.Body.Rest == r.exchanges[1].Request.Body.Rest, true)
	equal(t, "other body", r.exchanges[0].Request.Body.Rest == r.exchanges[2].Request.Body.Rest, false)
}

func TestPagesCanReadAnInjectedHint(t *testing.T) {
	got := newRig(t, Options{Offline: true, Plan: planOf(t, "retry-after")}).send("GET", "https://api.test/", "", "Origin", "https://app.test")
	equal(t, "origin", got.header.Get("Access-Control-Allow-Origin"), "https://app.test")
	equal(t, "exposed", strings.Contains(got.header.Get("Access-Control-Expose-Headers"), "Retry-After"), true)
}

func TestReverseProxy(t *testing.T) {
	origin, options := newOrigin(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Link", "<https://"+r.Host+`/v1/items?page=2>; rel="next"`)
		fmt.Fprint(w, r.RequestURI)
	})
	options.Target, _ = url.Parse(origin.URL + "/v1/")
	r := newRig(t, options)
	// A client may reach the address directly, or through the proxy variables.
	for range 2 {
		got := r.send("GET", "http://"+r.Address()+"/items?page=1", "")
		equal(t, "target", got.body, "/v1/items?page=1")
		equal(t, "link", got.header.Get("Link"), "<http://"+r.Address()+`/items?page=2>; rel="next"`)
		r.transport.Proxy = nil
	}
	r.finish()
	equal(t, "recorded URL", r.exchanges[1].Request.URL(), origin.URL+"/v1/items?page=1")
}

func TestUntrustedServerIsNotCalled(t *testing.T) {
	origin, _ := newOrigin(t, func(http.ResponseWriter, *http.Request) { t.Error("the request was forwarded") })
	r := newRig(t, Options{})
	equal(t, "status", r.send("GET", origin.URL, "").status, 502)
	equal(t, "explained", strings.Contains(r.finish().Unreachable[0], "certificate is not trusted"), true)
	equal(t, "outcome", r.exchanges[0].Outcome, timeline.Refused)
}

func TestDroppedConnectionIsPassedOn(t *testing.T) {
	drop := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	plain := httptest.NewServer(http.HandlerFunc(drop))
	defer plain.Close()
	secure, options := newOrigin(t, drop)
	// A garbled answer is no proof that the write did not happen.
	garbled := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "not HTTP\r\n\r\n")
	}))
	defer garbled.Close()
	for _, url := range []string{plain.URL, secure.URL, garbled.URL} {
		r := newRig(t, options)
		_, err := r.try("POST", url, "x")
		equal(t, "failed", err != nil, true)
		r.finish()
		equal(t, "outcome", r.exchanges[0].Outcome, timeline.Dropped)
	}
}

func TestReplay(t *testing.T) {
	entry := func(query string, status int, text string) string {
		return fmt.Sprintf(`{"startedDateTime":"2026-01-01T00:00:00Z","time":1,"request":{"method":"GET","url":"https://api.test/job%s"},`+
			`"response":{"status":%d,"headers":[{"name":"Content-Encoding","value":"gzip"}],"content":{"size":%d,"text":%q}}}`, query, status, len(text), text)
	}
	path := filepath.Join(t.TempDir(), "recorded.har")
	entries := []string{entry("", 429, "slow down"), entry("", 202, "running"), entry("?other", 200, "other"), entry("", 200, "done")}
	if err := os.WriteFile(path, []byte(`{"log":{"entries":[`+strings.Join(entries, ",")+`]}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	recording, err := replay.Load(path, provider.NewSet(), attempt.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, Options{Offline: true, Replay: recording})
	for _, step := range [][2]string{{"/job", "running"}, {"/job?other", "other"}, {"/job", "done"}, {"/job", "done"}, {"/new", `{"ok":true}`}} {
		got := r.send("GET", "https://api.test"+step[0], "")
		equal(t, step[0], got.body+got.header.Get("Content-Encoding"), step[1])
	}
	equal(t, "in another run", newRig(t, Options{Offline: true, Replay: recording}).send("GET", "https://api.test/job", "").body, "running")
	equal(t, "not replayed", fmt.Sprint(r.finish().NotReplayed), "[api.test]")
}
