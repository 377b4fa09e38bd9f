package proxy

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
)

// gateTo returns where a connection to an address of our own is diverted to.
func (r *rig) gateTo(address string) string {
	r.t.Helper()
	to := netip.MustParseAddrPort(address)
	port, err := r.openGate(to.String())
	if err != nil {
		r.t.Fatal(err)
	}
	return fmt.Sprint("127.0.0.1:", port)
}

func (r *rig) dialTLS(address string, protocols ...string) *tls.Conn {
	r.t.Helper()
	conn, err := tls.Dial("tcp", r.gateTo(address), &tls.Config{RootCAs: r.transport.TLSClientConfig.RootCAs, NextProtos: protocols})
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { conn.Close() })
	return conn
}

// newEchoServer greets, unless the greeting is empty, and then echoes.
func newEchoServer(t *testing.T, config *tls.Config, greeting string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func(conn net.Conn) {
				defer conn.Close()
				_, _ = io.Copy(conn, io.MultiReader(strings.NewReader(greeting), conn))
			}(conn)
		}
	}()
	return listener.Addr().String()
}

func TestOtherProtocolsAreRelayed(t *testing.T) {
	origin, options := newOrigin(t, nil)
	config := &tls.Config{Certificates: origin.TLS.Certificates}
	for _, greeting := range []string{"", "hello\n"} {
		for name, connect := range map[string]func(*rig) (net.Conn, string){
			"plain": func(r *rig) (net.Conn, string) {
				address := newEchoServer(t, nil, greeting)
				conn, _ := sendRaw(t, r.gateTo(address), "")
				return conn, address
			},
			"in TLS that does not say what it carries": func(r *rig) (net.Conn, string) {
				address := newEchoServer(t, config, greeting)
				return r.dialTLS(address), address
			},
			"in TLS that does": func(r *rig) (net.Conn, string) {
				address := newEchoServer(t, config, greeting)
				r.transport.TLSClientConfig.RootCAs = options.UpstreamRoots
				return r.dialTLS(address, "mqtt"), address
			},
		} {
			r := newRig(t, options)
			conn, address := connect(r)
			heard := make([]byte, len(greeting))
			_, _ = io.ReadFull(conn, heard)
			equal(t, name, string(heard), greeting)
			converse(t, conn, conn)
			conn.Close()
			equal(t, name, fmt.Sprint(r.finish().Unread.Relayed), "["+address+"]")
		}
	}
}

func TestAClientThatIsSlowToSpeakIsStillRead(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	r := newRig(t, Options{Plan: planOf(t, "retry-after")})
	conn, answers := sendRaw(t, r.gateTo(listener.Addr().String()), "")
	// The proxy has now given the server its chance to speak first.
	early, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer early.Close()
	fmt.Fprint(conn, "POST / HTTP/1.1\r\nHost: api.test\r\n\r\n")
	equal(t, "status", readAnswer(t, answers).status, 429)
	leaked, _ := io.ReadAll(early)
	equal(t, "sent to the server", string(leaked), "")
}

func TestAClientsOwnProxyIsStillUsed(t *testing.T) {
	own := newPlainOrigin(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.RequestURI, " ", r.Header.Get("Proxy-Authorization"))
	})
	r := newRig(t, Options{})
	_, answers := sendRaw(t, r.gateTo(own.Listener.Addr().String()), "GET http://localhost:1/a|b HTTP/1.1\r\nHost: localhost:1\r\nProxy-Authorization: Basic dTpw\r\n\r\n")
	equal(t, "at the client's proxy", readAnswer(t, answers).body, "http://localhost:1/a|b Basic dTpw")
	r.finish()
	equal(t, "recorded", r.exchanges[0].Request.URL(), "http://localhost:1/a|b")
}

func TestAHangUpIsARejectionUnlessThatClientSendsRequests(t *testing.T) {
	// The protocols that they offer tell these clients apart.
	for protocols, rejected := range map[string]bool{"http/1.1": false, "h2 http/1.1": true} {
		r := newRig(t, Options{Offline: true})
		unused := r.dialTLS("127.0.0.1:1", strings.Fields(protocols)...)
		_ = unused.CloseWrite()
		_, _ = io.ReadAll(unused)
		used := r.dialTLS("127.0.0.1:1", "http/1.1")
		fmt.Fprint(used, "GET / HTTP/1.1\r\nHost: api.test\r\n\r\n")
		readAnswer(t, bufio.NewReader(used))
		equal(t, protocols, r.finish().Distrusting != nil, rejected)
	}
}

func TestClassify(t *testing.T) {
	type verdict struct {
		opening
		sure bool
	}
	for start, want := range map[string]verdict{
		"GET / HTTP/1.1\r\n":          {httpOpening, true},
		"patch /a HTTP/1.1\r\nHost":   {httpOpening, true},
		"PRI * HTTP/2.0\r\n\r\nSM":    {httpOpening, true},
		"POST /a":                     {httpOpening, false},
		"PO":                          {foreignOpening, false},
		"GET key\r\n":                 {foreignOpening, true},
		"*1\r\n$4\r\nPING\r\n":        {foreignOpening, true},
		"SSH-2.0-OpenSSH_9.2\r\n":     {foreignOpening, true},
		"AMQP\x00\x00\x09\x01":        {foreignOpening, true},
		"\x00\x00\x00\x08\x04\xd2":    {foreignOpening, true},
		"OPTIONS rtsp://a RTSP/1.0\n": {foreignOpening, true},
		"\x16":                        {tlsOpening, false},
		"\x16\x03\x01":                {tlsOpening, true},
		"\x16\x00\x00\x00":            {foreignOpening, true},
	} {
		var got verdict
		got.opening, got.sure = classify([]byte(start), false)
		equal(t, fmt.Sprintf("%q", start), got, want)
	}
}

// A request that net/http would serve must not be relayed unread, however it is cut into packets.
func FuzzClassify(f *testing.F) {
	f.Add("POST /a?b HTTP/1.1\r\nHost: x\r\n\r\n", 7)
	f.Add("M-SEARCH2 * HTTP/1.1\r\nHost: x\r\n\r\n", 30)
	f.Fuzz(func(t *testing.T, text string, cut int) {
		if cut < 1 || cut > len(text) {
			return
		}
		got, sure := classify([]byte(text[:cut]), false)
		if _, err := http.ReadRequest(bufio.NewReader(strings.NewReader(text))); err == nil && sure && got != httpOpening {
			t.Errorf("%q is taken for another protocol", text[:cut])
		}
	})
}
