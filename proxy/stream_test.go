package proxy

import (
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

// converse fails by hanging unless each line gets through before the next is sent.
func converse(t *testing.T, to io.Writer, from io.Reader) {
	t.Helper()
	lines := bufio.NewReader(from)
	for _, line := range []string{"data: one\n", "data: two\n"} {
		fmt.Fprint(to, line)
		got, _ := lines.ReadString('\n')
		equal(t, "echo", got, line)
	}
}

func TestBodiesStreamBothWays(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		origin, options := newOrigin(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			w.(http.Flusher).Flush()
			for lines := bufio.NewScanner(r.Body); lines.Scan(); {
				fmt.Fprintln(w, lines.Text())
				w.(http.Flusher).Flush()
			}
			w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
		})
		r := newRig(t, options)
		r.transport.ForceAttemptHTTP2 = http2
		body, upload := io.Pipe()
		request, _ := http.NewRequest(http.MethodPost, origin.URL, body)
		response, err := r.transport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		converse(t, upload, response.Body)
		upload.Close()
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
		equal(t, "trailer", response.Trailer.Get("Grpc-Status"), "0")
	}
}

func TestWebSocketPasses(t *testing.T) {
	origin, options := newOrigin(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, buffered, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
		_, _ = io.Copy(conn, buffered)
	})
	options.Plan = planOf(t, "retry-after")
	r := newRig(t, options)
	request, _ := http.NewRequest(http.MethodGet, origin.URL, nil)
	request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}}
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	converse(t, response.Body.(io.Writer), response.Body)
	r.finish()
	equal(t, "status", r.exchanges[0].Response.Status, 101)
}

func TestHostOutOfScopeIsTunnelled(t *testing.T) {
	origin, options := newOrigin(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "real") })
	r := newRig(t, Options{Plan: planOf(t, "outage"), InScope: func(string) bool { return false }})
	r.transport.TLSClientConfig.RootCAs = options.UpstreamRoots
	equal(t, "body", r.send("GET", origin.URL, "").body, "real")
	equal(t, "hosts", fmt.Sprint(r.finish().OutOfScope), "["+origin.Listener.Addr().String()+"]")
	equal(t, "exchanges", len(r.exchanges), 0)
}

func TestOfflineAnswersHostsOutOfScope(t *testing.T) {
	origin, _ := newOrigin(t, func(http.ResponseWriter, *http.Request) { t.Error("the request was forwarded") })
	r := newRig(t, Options{Offline: true, Plan: planOf(t, "outage"), InScope: func(string) bool { return false }})
	equal(t, "token", strings.Contains(r.send("POST", origin.URL+"/oauth/token", "").body, "access_token"), true)
	r.finish()
	equal(t, "exchanges", len(r.exchanges), 0)
}

func TestRejectedCertificateIsAccountedFor(t *testing.T) {
	r := newRig(t, Options{Offline: true})
	r.transport.TLSClientConfig.RootCAs = poolOf(newRig(t, Options{}).Certificate())
	_, err := r.try("GET", "https://api.test/", "")
	equal(t, "failed", err != nil, true)
	// Closing at once must not lose what a client said just before it exited.
	equal(t, "hosts", fmt.Sprint(r.finish().Distrusting), "[api.test]")
}

func TestUpstreamProxyIsHonoured(t *testing.T) {
	next := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic dXNlcjpwYXNz" {
			t.Error("the credentials were not sent")
		}
		if r.Method == http.MethodConnect {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, r.RequestURI)
	}))
	defer next.Close()
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY"} {
		t.Setenv(name, "http://user:pass@"+next.Listener.Addr().String())
	}
	r := newRig(t, Options{InScope: func(host string) bool { return host == "api.test" }})
	equal(t, "forwarded", r.send("GET", "http://api.test/x", "").body, "http://api.test/x")
	_, _ = r.try("GET", "https://other.test/", "")
	equal(t, "tunnel", fmt.Sprint(r.finish().Unreachable), "[other.test: the upstream proxy answered 403]")
}

func TestPinNamesTheKeyThatClientsSee(t *testing.T) {
	r := newRig(t, Options{Offline: true})
	response, err := (&http.Client{Transport: r.transport}).Get("https://api.test/")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	digest := sha256.Sum256(response.TLS.PeerCertificates[0].RawSubjectPublicKeyInfo)
	equal(t, "pin", r.Pin(), base64.StdEncoding.EncodeToString(digest[:]))
}

func TestPlainGRPCKeepsHTTP2AndItsTrailers(t *testing.T) {
	var onlyHTTP2 http.Protocols
	onlyHTTP2.SetUnencryptedHTTP2(true)
	origin := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/grpc")
		w.Header().Set(http.TrailerPrefix+"Grpc-Status", "8")
		_, _ = io.Copy(w, r.Body)
	}))
	origin.Config.Protocols = &onlyHTTP2
	origin.Start()
	defer origin.Close()
	target, _ := url.Parse(origin.URL)
	r := newRig(t, Options{Target: target})
	r.transport.Proxy, r.transport.Protocols = nil, &onlyHTTP2

	response, err := (&http.Client{Transport: r.transport}).Post("http://"+r.Address()+"/p.S/M", "application/grpc", strings.NewReader("message"))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	equal(t, "reply", string(body)+response.Trailer.Get("Grpc-Status"), "message8")
	r.finish()
	equal(t, "recorded status", r.exchanges[0].Response.Trailer.Get("grpc-status"), "8")
}
