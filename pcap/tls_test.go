package pcap_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"retrylint/pcap"
	"retrylint/timeline"
)

// throttleAPI answers /limited with a 429 that echoes the body, and /large
// with a long body.
func throttleAPI(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch r.URL.Path {
	case "/limited":
		w.WriteHeader(http.StatusTooManyRequests)
		_, _ = w.Write(body)
	case "/large":
		w.Header().Set("Content-Length", "100000")
		_, _ = w.Write(make([]byte, 100_000))
	}
}

const threeCalls = "POST https://api.test/limited(why) 429(why), POST https://api.test/large 200, POST https://api.test/ok 200"

func call(tb testing.TB, transport http.RoundTripper, method, path, body string) {
	tb.Helper()
	request, _ := http.NewRequestWithContext(tb.Context(), method, "https://api.test"+path, strings.NewReader(body))
	response, err := transport.RoundTrip(request)
	if err != nil {
		tb.Fatal(err)
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
}

func makeThreeCalls(tb testing.TB, transport http.RoundTripper) {
	tb.Helper()
	call(tb, transport, http.MethodPost, "/limited", "why")
	call(tb, transport, http.MethodPost, "/large", "")
	call(tb, transport, http.MethodPost, "/ok", "")
}

// A tap records a client's connections on a wire, and its key log.
type tap struct {
	sync.Mutex
	wire    wire
	keys    bytes.Buffer
	segment int
}

func (t *tap) Write(line []byte) (int, error) {
	t.Lock()
	defer t.Unlock()
	return t.keys.Write(line)
}

func (t *tap) record(from *peer, data []byte) {
	t.Lock()
	defer t.Unlock()
	for piece := range slices.Chunk(data, t.segment) {
		from.send(string(piece))
	}
}

type tappedConn struct {
	net.Conn
	tap    *tap
	client *peer
}

func (c tappedConn) Write(data []byte) (int, error) {
	c.tap.record(c.client, data)
	return c.Conn.Write(data)
}

func (c tappedConn) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	c.tap.record(c.client.other, data[:n])
	return n, err
}

type tlsSetup struct {
	version, suite uint16
	http2, resume  bool
	// curve, if set, is the only one that the server takes.
	curve   tls.CurveID
	segment int
}

// recordTLS returns the packets and the key log of Go's client and server.
func recordTLS(tb testing.TB, setup tlsSetup, use func(testing.TB, http.RoundTripper)) ([]packet, string) {
	tb.Helper()
	server := httptest.NewUnstartedServer(http.HandlerFunc(throttleAPI))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.EnableHTTP2, server.TLS = setup.http2, &tls.Config{}
	t := &tap{segment: 1400}
	config := &tls.Config{InsecureSkipVerify: true, KeyLogWriter: t, MaxVersion: setup.version, ClientSessionCache: tls.NewLRUClientSessionCache(1)}
	if setup.suite != 0 {
		config.CipherSuites, server.TLS.CipherSuites = []uint16{setup.suite}, []uint16{setup.suite}
	}
	if setup.curve != 0 {
		server.TLS.CurvePreferences = []tls.CurveID{setup.curve}
	}
	if setup.segment != 0 {
		t.segment = setup.segment
	}
	server.StartTLS()
	defer server.Close()
	transport := &http.Transport{TLSClientConfig: config, ForceAttemptHTTP2: setup.http2, DisableKeepAlives: setup.resume}
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		t.Lock()
		defer t.Unlock()
		client, _ := t.wire.dialFrom(fmt.Sprintf("10.0.0.1:%d", 10000+len(t.wire.packets)%50000))
		return tappedConn{conn, t, client}, err
	}
	use(tb, transport)
	transport.CloseIdleConnections()
	t.Lock()
	defer t.Unlock()
	return slices.Clone(t.wire.packets), t.keys.String()
}

// decrypt reads a capture with a key log's text, or with none if that is "".
func decrypt(tb testing.TB, capture []byte, keys string) *result {
	tb.Helper()
	opts, r := pcap.Options{Policy: keepErrors{}}, &result{}
	if keys != "" {
		opts.Keys, _ = pcap.OpenKeyLog()
		opts.Keys.Add([]byte(keys))
	}
	if err := pcap.Read(bytes.NewReader(capture), opts, r); err != nil {
		tb.Fatal(err)
	}
	return r
}

func (r *result) expect(tb testing.TB, want string) {
	tb.Helper()
	if got := r.summary(); got != want {
		tb.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTLS(t *testing.T) {
	const v12 = tls.VersionTLS12
	for name, setup := range map[string]tlsSetup{
		"1.3":                 {},
		"1.3 with HTTP/2":     {http2: true},
		"1.3 resumed":         {resume: true},
		"1.3 with a retry":    {curve: tls.CurveP384},
		"1.3 in tiny pieces":  {http2: true, segment: 3},
		"1.2 with HTTP/2":     {version: v12, http2: true},
		"1.2 resumed":         {version: v12, resume: true},
		"1.2 AES-128-GCM":     {version: v12, suite: tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256},
		"1.2 AES-256-GCM":     {version: v12, suite: tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384},
		"1.2 ChaCha20":        {version: v12, suite: tls.TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256},
		"1.2 CBC with SHA-1":  {version: v12, suite: tls.TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA},
		"1.2 CBC with SHA-2":  {version: v12, suite: tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256},
		"1.2 RSA key passing": {version: v12, suite: tls.TLS_RSA_WITH_AES_128_CBC_SHA},
	} {
		t.Run(name, func(t *testing.T) {
			packets, keys := recordTLS(t, setup, makeThreeCalls)
			decrypt(t, encode(t, packets), keys).expect(t, threeCalls)
		})
	}
}

// These are captures of openssl s_client and s_server, which do what Go cannot.
func TestOpenSSL(t *testing.T) {
	for name, want := range map[string]string{
		"key-update":       "GET https://api.test/a 429(ok), GET https://api.test/b 200",
		"renegotiation":    "GET https://api.test/a 429(ok), GET https://api.test/b 200",
		"encrypt-then-mac": "GET https://api.test/a 429(ok)",
		// The server rejects the 0-RTT request of the last connection.
		"early-data": "GET https://api.test/early 429(ok), GET https://api.test/again 200",
	} {
		t.Run(name, func(t *testing.T) {
			capture, keys := readSample(t, name)
			decrypt(t, capture, keys).expect(t, want)
		})
	}
	capture, keys := readSample(t, "early-data")
	r := decrypt(t, capture, withoutSecrets(keys, "CLIENT_EARLY"))
	if !strings.Contains(r.summary(), "/again 200, !keys-not-in-log") {
		t.Errorf("without the 0-RTT secret: %s", r.summary())
	}
}

func readSample(tb testing.TB, name string) (capture []byte, keys string) {
	tb.Helper()
	capture, err := os.ReadFile(filepath.Join("testdata", name+".pcap"))
	if err != nil {
		tb.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join("testdata", name+".keylog"))
	if err != nil {
		tb.Fatal(err)
	}
	return capture, string(text)
}

func withoutSecrets(keys, label string) string {
	return regexp.MustCompile(`(?m)^\w*`+label+`.*$`).ReplaceAllString(keys, "")
}

func withWrongSecrets(keys string) string {
	return regexp.MustCompile(`(?m)[0-9a-f]{8}$`).ReplaceAllString(keys, "00000000")
}

// checkUnread checks that each fault of a key log gets one note, of its own kind.
func checkUnread(t *testing.T, capture []byte, keys string) {
	t.Helper()
	other := "CLIENT_RANDOM " + strings.Repeat("1", 64) + " " + strings.Repeat("2", 96)
	for text, want := range map[string]timeline.NoteKind{
		"": timeline.NoKeys, other: timeline.KeysNotInLog, withWrongSecrets(keys): timeline.WrongKeys,
	} {
		r := decrypt(t, capture, text)
		if len(r.exchanges) != 0 || len(r.notes) != 1 || r.notes[0].Kind != want || r.notes[0].Host != "api.test" {
			t.Errorf("want one %s note, got %s in %+v", want, r.summary(), r.notes)
		}
	}
}

func TestUnreadTLS(t *testing.T) {
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		packets, keys := recordTLS(t, tlsSetup{version: version}, makeThreeCalls)
		checkUnread(t, encode(t, packets), keys)
		decrypt(t, encode(t, packets[8:]), keys).expect(t, "!undecryptable")

		packets, keys = recordTLS(t, tlsSetup{version: version}, func(tb testing.TB, r http.RoundTripper) {
			call(tb, r, http.MethodGet, "/ok", "")
		})
		checkUnread(t, encode(t, packets), keys)
	}
}

func TestUnusedTLSConnectionNeedsNoNote(t *testing.T) {
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		packets, _ := recordTLS(t, tlsSetup{version: version}, func(tb testing.TB, r http.RoundTripper) {
			transport := r.(*http.Transport)
			raw, _ := transport.DialContext(tb.Context(), "", "")
			conn := tls.Client(raw, transport.TLSClientConfig)
			defer conn.Close()
			if err := conn.Handshake(); err != nil {
				tb.Fatal(err)
			}
		})
		decrypt(t, encode(t, packets), "").expect(t, "")
	}
}

func TestPartialKeyLog(t *testing.T) {
	packets, keys := recordTLS(t, tlsSetup{}, makeThreeCalls)
	capture := encode(t, packets)
	decrypt(t, capture, withoutSecrets(keys, "HANDSHAKE")).expect(t, threeCalls)
	decrypt(t, capture, withoutSecrets(keys, "SECRET_0")).expect(t, "!keys-not-in-log")
	decrypt(t, capture, withoutSecrets(keys, "SERVER_TRAFFIC")).expect(t,
		"POST https://api.test/limited(why) lost, POST https://api.test/large lost, POST https://api.test/ok lost, !keys-not-in-log, !gap")
}

func TestLosingAnyTLSPacketIsDeclared(t *testing.T) {
	for _, setup := range []tlsSetup{{}, {http2: true}, {version: tls.VersionTLS12}} {
		packets, keys := recordTLS(t, setup, makeThreeCalls)
		for i := range packets {
			checkDamage(t, i, decrypt(t, encode(t, slices.Delete(slices.Clone(packets), i, i+1)), keys))
		}
	}
}

// checkDamage checks that what remains of threeCalls is true, and that any
// loss is admitted.
func checkDamage(t *testing.T, lostPacket int, r *result) {
	t.Helper()
	statuses := map[string]int{"/limited": 429, "/large": 200, "/ok": 200}
	admitted := len(r.notes) > 0
	for _, e := range r.exchanges {
		admitted = admitted || e.Outcome == timeline.Lost || e.Outcome == timeline.Cancelled || e.Request.Body.Missing || e.Response.Body.Missing
		if e.Outcome == timeline.Dropped || e.Outcome == timeline.Answered && e.Response.Status != statuses[e.Request.Target] {
			t.Errorf("without packet %d: invented %s", lostPacket, r.summary())
		}
	}
	if !admitted && r.summary() != threeCalls {
		t.Errorf("without packet %d: no note on %q", lostPacket, r.summary())
	}
}

func TestTLSGoesOnAfterLostRecords(t *testing.T) {
	packets, keys := recordTLS(t, tlsSetup{}, makeThreeCalls)
	middle := len(packets) / 2
	for _, lost := range []int{1, 20} {
		r := decrypt(t, encode(t, slices.Delete(slices.Clone(packets), middle, middle+lost)), keys)
		if !strings.HasPrefix(r.summary(), threeCalls+", !") {
			t.Errorf("without %d packets: %s", lost, r.summary())
		}
	}
}

// decryptLate reads a live capture whose key log is written after all its packets.
func decryptLate(t *testing.T, capture []byte, keys string) *result {
	t.Helper()
	path := filepath.Join(t.TempDir(), "keys.log")
	keyLog, err := pcap.FollowKeyLog(path)
	if err != nil {
		t.Fatal(err)
	}
	pipe, tcpdump := io.Pipe()
	ticks := make(chan time.Time)
	go func() {
		_, _ = tcpdump.Write(capture)
		for range 50 {
			ticks <- epoch
		}
		tcpdump.CloseWithError(os.WriteFile(path, []byte(keys), 0o600))
	}()
	r := &result{}
	if err := pcap.Read(pipe, pcap.Options{Policy: keepErrors{}, Keys: keyLog, Ticks: ticks}, r); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestLateKeysChangeNothing(t *testing.T) {
	for _, setup := range []tlsSetup{{http2: true}, {version: tls.VersionTLS12, resume: true}} {
		packets, keys := recordTLS(t, setup, makeThreeCalls)
		capture := encode(t, packets)
		late, prompt := decryptLate(t, capture, keys), decrypt(t, capture, keys)
		late.expect(t, threeCalls)
		if !slices.Equal(timed(late.exchanges), timed(prompt.exchanges)) {
			t.Errorf("got  %v\nwant %v", timed(late.exchanges), timed(prompt.exchanges))
		}
	}
}

func TestTLSInsideConnectTunnel(t *testing.T) {
	packets, keys := recordTLS(t, tlsSetup{http2: true}, makeThreeCalls)
	w := &wire{}
	client, server := w.dial()
	client.send("CONNECT api.test:443 HTTP/1.1\r\n\r\n")
	server.send("HTTP/1.1 200 OK\r\n\r\n")
	for _, p := range packets {
		if p.Dst == server.Address {
			client.send(string(p.Payload))
		} else {
			server.send(string(p.Payload))
		}
	}
	if got := decrypt(t, encode(t, w.packets), keys).summary(); !strings.HasSuffix(got, " 200, "+threeCalls) {
		t.Error(got)
	}
}

func FuzzTLS(f *testing.F) {
	var keys string
	for _, name := range []string{"key-update", "renegotiation", "encrypt-then-mac", "early-data"} {
		capture, text := readSample(f, name)
		keys += text
		f.Add(capture)
	}
	f.Fuzz(func(_ *testing.T, capture []byte) { readDamaged(capture, keys) })
}

// readDamaged may find the capture damaged, but must neither panic nor hang.
func readDamaged(capture []byte, keys string) {
	keyLog, _ := pcap.OpenKeyLog()
	keyLog.Add([]byte(keys))
	_ = pcap.Read(bytes.NewReader(capture), pcap.Options{Policy: keepErrors{}, Keys: keyLog}, &result{})
}

func BenchmarkTLS(b *testing.B) {
	for _, shape := range []struct {
		name, path string
		setup      tlsSetup
		calls      int
	}{
		{"small", "/limited", tlsSetup{}, 5000},
		{"small-http2", "/limited", tlsSetup{http2: true}, 5000},
		{"bulk", "/large", tlsSetup{}, 200},
		{"handshakes", "/ok", tlsSetup{resume: true}, 500},
	} {
		b.Run(shape.name, func(b *testing.B) {
			packets, keys := recordTLS(b, shape.setup, func(tb testing.TB, r http.RoundTripper) {
				for range shape.calls {
					call(tb, r, http.MethodPost, shape.path, strings.Repeat("x", 500))
				}
			})
			benchmarkDecrypt(b, encode(b, packets), keys, shape.calls)
		})
	}
}

func benchmarkDecrypt(b *testing.B, capture []byte, keys string, want int) {
	b.SetBytes(int64(len(capture)))
	b.ReportAllocs()
	for b.Loop() {
		if got := len(decrypt(b, capture, keys).exchanges); got != want {
			b.Fatalf("read %d exchanges of %d", got, want)
		}
	}
}
