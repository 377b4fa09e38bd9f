package proxy

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"

	"retrylint/timeline"
)

// sendRaw writes text to an address, and returns the connection with a reader of it.
func sendRaw(t *testing.T, address, text string) (net.Conn, *bufio.Reader) {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	fmt.Fprint(conn, text)
	return conn, bufio.NewReader(conn)
}

func readAnswer(t *testing.T, from *bufio.Reader) answer {
	t.Helper()
	response, err := http.ReadResponse(from, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return answer{status: response.StatusCode, body: string(body)}
}

func newPlainOrigin(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	origin := httptest.NewServer(handler)
	t.Cleanup(origin.Close)
	return origin
}

func TestTargetsArriveAsSent(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, strings.TrimPrefix(r.RequestURI, "http://"+r.Host))
	}
	plain := newPlainOrigin(t, echo)
	secure, options := newOrigin(t, echo)
	r := newRig(t, options)
	for _, target := range []string{"/a%2Fb/auth0|1", "/a%2fb/{c}/%7e/../d?e=|;f", "//a%2Fb|c", "/café%2F", "/a?", "/"} {
		_, answers := sendRaw(t, r.Address(), "GET "+plain.URL+target+" HTTP/1.1\r\nHost: x\r\n\r\n")
		equal(t, "plain", readAnswer(t, answers).body, target)

		conn := r.dialTLS(secure.Listener.Addr().String(), "http/1.1")
		fmt.Fprint(conn, "GET "+target+" HTTP/1.1\r\nHost: x\r\n\r\n")
		equal(t, "in TLS", readAnswer(t, bufio.NewReader(conn)).body, target)
	}
	r.finish()
	equal(t, "recorded", r.exchanges[0].Request.Target, "/a%2Fb/auth0|1")
}

func TestNothingIsResentAfterAReset(t *testing.T) {
	var arrivals atomic.Int32
	handler := func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/reset" {
			arrivals.Add(1)
			panic(http.ErrAbortHandler)
		}
	}
	secure, options := newOrigin(t, handler)
	for _, origin := range []*httptest.Server{newPlainOrigin(t, handler), secure} {
		arrivals.Store(0)
		r := newRig(t, options)
		// The client must not resend either, and the proxy must have a used connection.
		r.transport.DisableKeepAlives = true
		r.send("GET", origin.URL, "")
		_, err := r.try("GET", origin.URL+"/reset", "")
		r.finish()
		equal(t, "failed", err != nil, true)
		equal(t, "arrivals", arrivals.Load(), 1)
		equal(t, "outcome", r.exchanges[1].Outcome, timeline.Dropped)
	}
}

func TestARefusedStreamIsTheClientsToResend(t *testing.T) {
	var arrivals atomic.Int32
	origin := httptest.NewUnstartedServer(nil)
	origin.EnableHTTP2 = true
	origin.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
		_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
		frames := http2.NewFramer(conn, conn)
		_ = frames.WriteSettings()
		for frame, err := frames.ReadFrame(); err == nil; frame, err = frames.ReadFrame() {
			if frame.Header().Type == http2.FrameHeaders {
				arrivals.Add(1)
				_ = frames.WriteRSTStream(frame.Header().StreamID, http2.ErrCodeRefusedStream)
			}
		}
	}}
	origin.StartTLS()
	defer origin.Close()
	defer origin.CloseClientConnections()
	_, err := newRig(t, Options{UpstreamRoots: poolOf(origin.Certificate())}).try("GET", origin.URL, "")
	equal(t, "failed", err != nil, true)
	equal(t, "arrivals", arrivals.Load(), 1)
}

func TestATwoWayJSONStreamFlows(t *testing.T) {
	t.Parallel()
	origin, options := newOrigin(t, func(w http.ResponseWriter, r *http.Request) {
		for lines := bufio.NewScanner(r.Body); lines.Scan(); {
			fmt.Fprintln(w, lines.Text())
			w.(http.Flusher).Flush()
		}
	})
	for _, multiplexed := range []bool{false, true} {
		for scenario, status := range map[string]int{"none": 200, "retry-after": 429} {
			options.Plan = planOf(t, scenario)
			r := newRig(t, options)
			r.transport.ForceAttemptHTTP2 = multiplexed
			body, upload := io.Pipe()
			go fmt.Fprintln(upload, `{"first":1}`)
			request, _ := http.NewRequest(http.MethodPost, origin.URL, body)
			request.Header.Set("Content-Type", "application/json")
			response, err := r.transport.RoundTrip(request)
			if err != nil {
				t.Fatal(err)
			}
			if equal(t, "status", response.StatusCode, status); status == 200 {
				replies := bufio.NewReader(response.Body)
				first, _ := replies.ReadString('\n')
				equal(t, "first reply", first, `{"first":1}`+"\n")
				converse(t, upload, replies)
			}
			upload.Close()
			response.Body.Close()
		}
	}
}

func TestADeclaredBodyThatNeverComesIsNoBody(t *testing.T) {
	t.Parallel()
	origin := newPlainOrigin(t, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
	for _, kind := range []string{"application/json", "application/zip"} {
		for _, scenario := range []string{"retry-after", "none"} {
			recorded := make(sinkChannel, 1)
			r := newRig(t, Options{Plan: planOf(t, scenario), Sink: recorded})
			conn, answers := sendRaw(t, r.Address(), "PUT "+origin.URL+"/ HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\nContent-Type: "+kind+"\r\n\r\n")
			want := timeline.Dropped
			if scenario != "none" {
				equal(t, "status", readAnswer(t, answers).status, 429)
				want = timeline.Answered
			}
			conn.Close()
			e := <-recorded
			equal(t, kind+" under "+scenario, fmt.Sprint(e.Outcome, e.Request.Body), fmt.Sprint(want, timeline.Body{}))
		}
	}
}

type sinkChannel chan *timeline.Exchange

func (c sinkChannel) Exchange(e *timeline.Exchange) { c <- e }
func (sinkChannel) Note(timeline.Note)              {}

func TestABodyThatIsOnlyLateIsKept(t *testing.T) {
	t.Parallel()
	origin := newPlainOrigin(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
	r := newRig(t, Options{})
	conn, answers := sendRaw(t, r.Address(), "PUT "+origin.URL+"/ HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\n\r\n")
	time.Sleep(uploadPause * 3 / 2)
	fmt.Fprint(conn, "{}")
	equal(t, "echo", readAnswer(t, answers).body, "{}")
	r.finish()
	equal(t, "size", r.exchanges[0].Request.Body.Size, 2)
}

func TestAServerThatNeedsAClientCertificateIsExplained(t *testing.T) {
	for name, config := range map[string]*tls.Config{
		"TLS 1.2": {ClientAuth: tls.RequireAnyClientCert, MaxVersion: tls.VersionTLS12},
		"TLS 1.3": {ClientAuth: tls.RequireAnyClientCert},
		"in HTTP": {ClientAuth: tls.RequestClientCert},
	} {
		origin := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) }))
		origin.TLS, origin.Config.ErrorLog = config, silentLog()
		origin.StartTLS()
		defer origin.Close()
		r := newRig(t, Options{UpstreamRoots: poolOf(origin.Certificate())})
		_, _ = r.try("GET", origin.URL, "")
		equal(t, name, fmt.Sprint(r.finish().Unreachable), "["+origin.Listener.Addr().String()+": "+certificateAdvice("127.0.0.1")+"]")
	}
}
